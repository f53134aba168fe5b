package rdmabench.cli.fabric;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import rdmabench.model.AdapterInfo;
import rdmabench.model.Inventory;
import rdmabench.model.LinkRate;
import rdmabench.model.PciPath;
import rdmabench.model.PciSpeed;
import rdmabench.model.PortInfo;
import rdmabench.spec.LinkLayer;
import rdmabench.verbs.PortAttributes;

/** The inventories of made-up hosts: NDR InfiniBand adapters in Gen5 slots, until a test says otherwise. */
final class Models {
    /** An adapter with one port. */
    static final class Card {
        String name;
        String firmware = "28.39.1002";
        int speedCode = 128;
        int partId = 4129;
        int mtuBytes = 4096;
        PciSpeed bestPcie = new PciSpeed(32, 16);
        PciSpeed pcie = bestPcie;
        PortAttributes.State state = PortAttributes.State.ACTIVE;

        /** The same for the functions of one card. */
        int cardNumber;

        /** Whether it shares a PCIe switch, and that switch's one x16 link, with the next or the previous card. */
        boolean sharesUplink;

        private final int slot;

        Card(int slot) {
            this.slot = slot;
            cardNumber = slot;
            name = "mlx5_" + slot;
        }

        private AdapterInfo of(String host) {
            String address = "0000:%02x:00.0".formatted(0x18 + 0x10 * slot);
            List<PciPath.Hop> hops = new ArrayList<>(List.of(new PciPath.Hop(address, pcie, bestPcie)));
            if (sharesUplink) {
                Stream.of(
                                "0000:02:%02x.0".formatted(slot),
                                "0000:01:%02x.0".formatted(slot / 2),
                                "0000:00:%02x.0".formatted(slot / 2))
                        .forEach(bridge -> hops.add(new PciPath.Hop(bridge, bestPcie, bestPcie)));
            }
            PortInfo port = new PortInfo(
                    1,
                    state,
                    Optional.empty(),
                    LinkLayer.INFINIBAND,
                    LinkRate.of(2, speedCode),
                    mtuBytes,
                    4096,
                    1,
                    1,
                    false,
                    List.of(),
                    List.of(new PortInfo.PartitionKey(0, 0xffff)),
                    List.of(),
                    List.of());
            return new AdapterInfo(
                    name,
                    0x2c9,
                    partId,
                    Optional.of("MT" + partId),
                    Optional.empty(),
                    firmware,
                    Optional.empty(),
                    host + slot,
                    host + cardNumber,
                    false,
                    false,
                    false,
                    true,
                    Optional.of(new PciPath(address, hops, Optional.empty())),
                    OptionalInt.of(0),
                    Optional.of("0-31"),
                    Optional.empty(),
                    List.of(port),
                    Optional.empty(),
                    Optional.empty(),
                    Optional.empty());
        }
    }

    private Models() {}

    static String name(int host) {
        return "gpu%03d".formatted(host);
    }

    static List<Card> cards(int count) {
        return new ArrayList<>(IntStream.range(0, count).mapToObj(Card::new).toList());
    }

    static Inventory inventory(String host, List<Card> cards) {
        return new Inventory(
                host,
                Optional.empty(),
                Optional.empty(),
                new Inventory.Processors(
                        Optional.empty(), Optional.of("0-63"), Optional.of("performance"), OptionalDouble.empty()),
                Optional.of(new Inventory.LockedMemory(OptionalLong.empty())),
                Optional.empty(),
                List.of(),
                cards.stream().map(card -> card.of(host)).toList(),
                Optional.empty(),
                List.of());
    }
}
