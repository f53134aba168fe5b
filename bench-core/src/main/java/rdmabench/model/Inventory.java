package rdmabench.model;

import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;

/**
 * A host's RDMA adapters, and the settings that affect them.
 *
 * @param verbsProblem why libibverbs could not list the devices
 * @param unusable devices that the kernel has but this process cannot open
 * @param peerMemory whether a kernel module offers GPU memory to the adapters
 * @param cardsWithoutDevice leaves out cards that were handed to a guest or are hidden from a container
 */
public record Inventory(
        String hostname,
        Optional<String> kernel,
        Optional<String> operatingSystem,
        Processors processors,
        Optional<LockedMemory> lockedMemory,
        Optional<String> verbsProblem,
        List<Unusable> unusable,
        List<AdapterInfo> adapters,
        Optional<Boolean> peerMemory,
        List<CardWithoutDevice> cardsWithoutDevice) {
    /**
     * A card on the PCI bus that has no RDMA device, although it is an InfiniBand card or a card of the same model has one.
     *
     * @param twin the RDMA device of that other card, if there is one
     * @param driver the driver that is bound to the card
     */
    public record CardWithoutDevice(String address, Optional<String> twin, Optional<String> driver) {}

    /** A device that cannot be opened. */
    public record Unusable(String device, String cause) {}

    /**
     * The CPUs that this process may use.
     *
     * @param allowed in the kernel's list form, such as {@code 0-3,8}
     * @param quota the CPUs' worth of time that the control group allows; empty also if it sets no limit
     */
    public record Processors(
            Optional<String> model, Optional<String> allowed, Optional<String> governor, OptionalDouble quota) {}

    /** The most that may be pinned; empty if there is no limit, or the process has {@code CAP_IPC_LOCK} */
    public record LockedMemory(OptionalLong limitBytes) {}

    public Optional<AdapterInfo> adapter(String name) {
        return adapters.stream().filter(adapter -> adapter.name().equals(name)).findFirst();
    }
}
