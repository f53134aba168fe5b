package rdmabench.inventory;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import rdmabench.model.AdapterInfo;
import rdmabench.model.Inventory.CardWithoutDevice;
import rdmabench.model.PciPath;
import rdmabench.os.Sysfs;

/** Finds the cards for which the driver made no RDMA device: InfiniBand cards, and others whose twin has a device. */
final class CardsWithoutDevice {
    private static final String BUS = "sys/bus/pci/devices";
    private static final Pattern GUEST_DRIVERS = Pattern.compile(".*vfio.*|pci-stub|pciback");

    private static final String INFINIBAND_CLASS = "0x020700";

    private CardsWithoutDevice() {}

    static List<CardWithoutDevice> read(Sysfs sysfs, List<AdapterInfo> adapters) {
        Map<List<String>, String> twins = new HashMap<>();
        for (AdapterInfo adapter : adapters) {
            adapter.pci().ifPresent(path -> twins.putIfAbsent(model(sysfs, path.address()), adapter.name()));
        }
        Set<String> chips = twins.keySet().stream().map(List::getFirst).collect(Collectors.toSet());
        List<CardWithoutDevice> cards = new ArrayList<>();
        // A bond has one RDMA device for all the functions of its card, so a slot is judged as a whole.
        sysfs.list(BUS).stream()
                .filter(address -> isInfiniband(sysfs, address)
                        || sysfs.read(file(address, "device"))
                                .filter(chips::contains)
                                .isPresent())
                .filter(address -> !sysfs.exists(file(address, "physfn")))
                .collect(Collectors.groupingBy(PciPath::slotOf, TreeMap::new, Collectors.toList()))
                .forEach((_, functions) -> {
                    String first = functions.getFirst();
                    Optional<String> twin = Optional.ofNullable(twins.get(model(sysfs, first)));
                    if ((twin.isPresent() || isInfiniband(sysfs, first))
                            && functions.stream().noneMatch(address -> isInUse(sysfs, address))) {
                        cards.add(new CardWithoutDevice(first, twin, driver(sysfs, first)));
                    }
                });
        return cards;
    }

    private static boolean isInfiniband(Sysfs sysfs, String address) {
        return sysfs.read(file(address, "class"))
                .filter(INFINIBAND_CLASS::equals)
                .isPresent();
    }

    private static List<String> model(Sysfs sysfs, String address) {
        return Stream.of("device", "vendor", "subsystem_vendor", "subsystem_device", "class")
                .map(name -> sysfs.read(file(address, name)).orElse(""))
                .toList();
    }

    /** A device in another network namespace is not listed here, but its folders remain. */
    private static boolean isInUse(Sysfs sysfs, String address) {
        return sysfs.exists(file(address, "infiniband"))
                || sysfs.exists(file(address, "infiniband_verbs"))
                || driver(sysfs, address)
                        .filter(GUEST_DRIVERS.asMatchPredicate())
                        .isPresent()
                || sysfs.list(file(address, "net")).stream()
                        .anyMatch(name -> sysfs.exists(file(address, "net/" + name + "/bonding_slave")));
    }

    private static Optional<String> driver(Sysfs sysfs, String address) {
        return sysfs.resolve(file(address, "driver")).map(Sysfs::lastName);
    }

    private static String file(String address, String name) {
        return BUS + "/" + address + "/" + name;
    }
}
