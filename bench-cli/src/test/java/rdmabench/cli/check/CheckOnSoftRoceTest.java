package rdmabench.cli.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Rig;
import rdmabench.cli.rig.SpareCable;
import rdmabench.control.CmDialer;
import rdmabench.endpoint.Adapter;
import rdmabench.endpoint.CmLink;
import rdmabench.endpoint.Endpoint;
import rdmabench.endpoint.LinkTerms;
import rdmabench.model.CounterChange;
import rdmabench.model.Flow;
import rdmabench.os.CloseStack;
import rdmabench.os.Deadline;
import rdmabench.spec.Metric;
import rdmabench.spec.Operation;
import rdmabench.spec.QueueRequest;
import rdmabench.spec.Role;
import rdmabench.spec.RunLength;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Workload;
import rdmabench.verbs.CmId;

/** Real faults on a real RDMA stack, each named by {@code check}. */
@Tag("rxe")
class CheckOnSoftRoceTest {
    private static Judged check(String options) {
        try (Served server = Served.rxe("127.0.0.1")) {
            return Judged.run(server.client(
                    Launch.inProcess("check " + (options.contains("--timeout") ? "" : "--timeout 60 ") + options)));
        }
    }

    @Test
    void aHealthyCablePassesThroughRdmaCmWithTcpBesideIt() {
        try (Served server = Served.rxe(Rig.RXE.serverAddress)) {
            Judged run = Judged.run(server.client(Launch.inProcess("check --timeout 60 --tcp --tclass 104")))
                    .assertPassed();
            assertThat(run.link().a().port()).hasValue("rxe1:1");
            assertThat(run.link().ceiling()).isEmpty();
            assertThat(run.link().settings())
                    .containsEntry("connection", "RDMA CM")
                    .containsEntry("GIDs", "192.0.2.2 to 192.0.2.1");
            assertThat(run.bandwidth("tcp", Flow.A_TO_B).gbps()).isPositive();
            assertThat(run.text())
                    .contains(
                            "not judged",
                            "tclass 104",
                            "tcp, 1 stream",
                            "tcp, 8 streams",
                            "veth0 on 192.0.2.1, MTU 9000");
            assertThat(run.document().hosts().getLast().counterChanges())
                    .extracting(CounterChange::name)
                    .contains("rcvd_pkts");
        }
    }

    /** The stand-in is the real librdmacm, except that it resolves no address. */
    @Test
    @Tag("slow")
    void aLinkWhereOnlyRdmaCmFailsIsMeasuredAndWarns(@TempDir Path folder) {
        Launch.shell("""
                cd "$0"
                sed 's/librdmacm[.]so[.]1/librealcm.so.1/' "$(cc -print-file-name=librdmacm.so)" >librealcm.so.1
                printf '#include <errno.h>\\nint rdma_resolve_addr(void) { errno = ENODEV; return -1; }' >cm.c
                cc -shared -fPIC cm.c -Wl,--no-as-needed librealcm.so.1 -o librdmacm.so.1
                """).with(folder).run().assertSucceeded();
        Judged run = Judged.run(Launch.installed("check --loopback --timeout 60 -d rxe1 --remote-dev rxe0")
                .env("LD_LIBRARY_PATH", folder));
        assertThat(run.assertPassed().link().settings()).containsEntry("connection", "exchanged addresses");
        assertThat(run.text()).contains("[cm-unusable]", "rdma_resolve_addr");
    }

    @Test
    void anEmptyGidIsNamed() {
        assertThat(check("--gid-index 9").assertFailed("no-gid").evidence()).containsPattern("192.0.2.[12], RoCE v2");
    }

    @Test
    @Tag("slow")
    void aDownPortIsNamed() {
        try (SpareCable cable = new SpareCable()) {
            cable.unplug();
            try (Served server = Served.onSpareCable()) {
                Judged run = Judged.run(server.client(Launch.inProcess("check" + SpareCable.PORTS)));
                run.assertFailed("port-down");
                assertThat(run.text()).contains("127.0.0.1 rxe_far:1: the port is down", "ip link set far up");
            }
        }
    }

    @Test
    @Tag("slow")
    void aGidIndexMakesItExchangeAddresses() {
        assertThat(check("--gid-index 1").assertPassed().link().settings())
                .containsEntry("connection", "exchanged addresses");
    }

    @Test
    @Tag("slow")
    void droppedRdmaPacketsAreNamed() {
        try (Cable cable = new Cable()) {
            cable.shape("netem loss 100%");
            assertThat(check("--timeout 15").assertFailed("packets-dropped").remedy())
                    .contains("4791");
        }
    }

    @Test
    @Tag("slow")
    void aHopThatDropsLargePacketsIsAnMtuBlackHole() {
        try (Cable cable = new Cable()) {
            cable.shape("bfifo limit 2000");
            assertThat(check("").assertFailed("mtu-black-hole").summary()).contains("4096-byte probe");
        }
    }

    @Test
    @Tag("slow")
    void aSmallerMtuAtTheFarEndIsAnMtuBlackHoleForRdmaCm() {
        try (Cable _ = new Cable()) {
            Cable.run("ip link set veth0 mtu 1500");
            Judged run = check("");
            run.assertFailed("mtu-black-hole");
            assertThat(run.text()).contains("[mtu-mismatch]");
        }
    }

    @Test
    @Tag("slow")
    void packetLossIsNamed() {
        try (Cable cable = new Cable()) {
            cable.shape("netem loss 2%");
            Judged run = check("");
            assertThat(run.assertFailed("retransmission").evidence()).containsPattern("1 in \\d+ packets");
            assertThat(run.link().bitErrorRate()).isEmpty();
        }
    }

    @Test
    @Tag("slow")
    void theLockedMemoryLimitIsNamed() {
        Launch limited = Launch.installed("check --loopback --timeout 60")
                .under("prlimit --memlock=131072 setpriv --bounding-set -ipc_lock");
        assertThat(Judged.run(limited).assertFailed("locked-memory").evidence()).contains("ibv_reg_mr");
    }

    @Test
    void rdmaCmAdmitsOnlyTheHolderOfTheRunsSecret() throws Exception {
        InetSocketAddress any = new InetSocketAddress(Rig.RXE.serverAddress, 0);
        TestSpec spec = TestSpec.of(
                Workload.of(Operation.WRITE, Metric.BANDWIDTH, 8, new RunLength.Counted(4)), new QueueRequest());
        try (CloseStack owned = new CloseStack()) {
            CmLink responder = new CmLink(endpointAt(any, spec, Role.RESPONDER, owned), "right");
            CmId listener = owned.push(responder.listen(any));
            CmDialer dialer = new CmDialer(
                    new InetSocketAddress(any.getAddress(), listener.servicePort()), Optional.empty(), spec.path());
            CompletableFuture<Void> accepted = new CompletableFuture<>();
            FutureTask<Void> clients = new FutureTask<>(() -> connectWithEachSecret(dialer, spec, accepted), null);
            Thread.ofPlatform().daemon().start(clients);
            responder.accept(listener);
            accepted.complete(null);
            clients.get();
        }
    }

    private static void connectWithEachSecret(CmDialer dialer, TestSpec spec, CompletableFuture<Void> accepted) {
        Deadline deadline = Deadline.after(Duration.ofMinutes(1));
        for (String secret : List.of("", "wrong")) {
            try (CmId stranger = dialer.resolve(false, deadline)) {
                assertThatThrownBy(() -> stranger.connect(new CmId.Offer(0, 0, 1, secret), deadline))
                        .isInstanceOf(CmId.RejectedException.class);
            }
        }
        try (CloseStack owned = new CloseStack()) {
            CmLink holder =
                    new CmLink(endpointAt(new InetSocketAddress("192.0.2.2", 0), spec, Role.INITIATOR, owned), "right");
            holder.dial(dialer);
            assertThat(holder.pathMtuBytes()).hasValue(4096);
            accepted.join();
        }
    }

    private static Endpoint endpointAt(InetSocketAddress address, TestSpec spec, Role role, CloseStack owned) {
        CmId id = owned.push(CmId.create(false));
        id.bind(address);
        Adapter adapter = Adapter.of(id);
        return owned.push(Endpoint.open(adapter, spec, role, LinkTerms.of(adapter)));
    }
}
