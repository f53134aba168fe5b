package rdmabench.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import rdmabench.cli.rig.Launch;
import rdmabench.diagnosis.CounterFindings;
import rdmabench.diagnosis.HostFindings;
import rdmabench.inventory.InventoryReader;
import rdmabench.inventory.PortWatch;
import rdmabench.model.CounterSnapshot;
import rdmabench.model.Fault;
import rdmabench.model.LinkEnd;
import rdmabench.model.PortEvent;
import rdmabench.os.Deadline;
import rdmabench.os.Sysfs;

@Tag("rxe")
class SoftRoceTest {
    @Test
    void doctorShowsTheKernelsDevices() {
        assertThat(Launch.inProcess("doctor --verbose").run().assertSucceeded().out())
                .contains(
                        "rxe0:1",
                        "rxe1:1",
                        "192.0.2.1 (RoCE v2, IPv4, veth0)",
                        "rdma_rxe (the distribution's)",
                        "[software-device]")
                .containsPattern("interface veth1 +MTU \\d+, 192.0.2.2/");
    }

    /** It has a cable of its own, so that the other tests' stays up. */
    @Test
    @Tag("slow")
    void aFlapShowsInEventsAndCounters() {
        Launch.shell(
                        "ip link add flap0 type veth peer name flap1; ip link set flap0 up; ip link set flap1 up; rdma link add rxe_flap type rxe netdev flap0")
                .run()
                .assertSucceeded();
        try (PortWatch watch = PortWatch.open(Sysfs.HOST, "rxe_flap", 1)) {
            CounterSnapshot before = watch.counters();
            Launch.shell("ip link set flap0 down").run().assertSucceeded();
            List<PortEvent> events = new ArrayList<>();
            Deadline deadline = Deadline.after(Duration.ofSeconds(20));
            while (events.stream().noneMatch(event -> event.kind() == PortEvent.Kind.PORT_DOWN)
                    && !deadline.hasPassed()) {
                Deadline.after(Duration.ofMillis(50)).await();
                events.addAll(watch.takeEvents());
            }
            LinkEnd end = LinkEnd.all("vm", InventoryReader.read(Sysfs.HOST)).stream()
                    .filter(each -> each.portName().equals("rxe_flap:1"))
                    .findFirst()
                    .orElseThrow();
            assertThat(CounterFindings.ofEvents(end, events)).anyMatch(Fault.LINK_FLAP::is);
            assertThat(CounterFindings.of(end, before, watch.counters(), 0)).anyMatch(Fault.LINK_FLAP::is);
            assertThat(HostFindings.of(end))
                    .anyMatch(finding -> finding.remedy().startsWith("ip link set flap0 up"));
        } finally {
            Launch.shell("rdma link delete rxe_flap; ip link delete flap0")
                    .run()
                    .assertSucceeded();
        }
    }
}
