package rdmabench.perftest;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import rdmabench.control.PeerState;
import rdmabench.endpoint.Adapter;
import rdmabench.endpoint.AddressLink;
import rdmabench.endpoint.ConnectedEndpoint;
import rdmabench.endpoint.Endpoint;
import rdmabench.endpoint.LinkTerms;
import rdmabench.endpoint.Oversight;
import rdmabench.endpoint.QpAddress;
import rdmabench.endpoint.RawLink;
import rdmabench.ethernet.EthernetSpec;
import rdmabench.os.CloseStack;
import rdmabench.result.BandwidthResult;
import rdmabench.result.LatencyResult;
import rdmabench.spec.Metric;
import rdmabench.spec.Role;
import rdmabench.spec.RunLength;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Workload;
import rdmabench.verbs.Mtu;

/** A run with no control connection, which knows of its peer only what arrives: raw Ethernet, or a multicast receiver. */
record ConnectionlessRun(SessionSpec spec, SessionListener listener, BooleanSupplier stopWasRequested)
        implements Oversight {
    void run(CloseStack owned) {
        EthernetSpec ethernet = spec.ethernet().orElse(null);
        Adapter adapter = owned.push(ethernet == null ? Adapter.open(spec.port()) : Adapter.openEthernet(spec.port()));
        LinkTerms terms = LinkTerms.of(adapter);
        TestSpec test = spec.testAt(Math.min(terms.mtuBytes(), spec.mtuBytes().orElse(Mtu.MAX_BYTES)));
        Endpoint endpoint = owned.push(Endpoint.open(adapter, test, spec.role(), terms));
        AddressLink group = ethernet == null ? AddressLink.open(endpoint) : null;
        ConnectedEndpoint connected =
                group == null ? RawLink.open(endpoint, requireNonNull(ethernet)) : group.connect(group.addresses());
        List<QpAddress> local = group == null ? connected.addresses() : group.addresses();
        // The peer may start as soon as the table's header shows.
        connected.warmUp();
        listener.connected(Connection.of(
                test,
                adapter,
                terms,
                ethernet == null ? terms.mtuBytes() : ethernet.largestFrameBytes(),
                endpoint,
                local,
                List.of()));
        measure(endpoint, test);
        listener.finished();
    }

    private void measure(Endpoint endpoint, TestSpec test) {
        Workload workload = test.workload();
        if (workload.metric() == Metric.LATENCY) {
            LatencyResult result = endpoint.measureLatency(workload.sizeBytes(), this);
            RunSequence.requireWholeWindow(result, test, Duration.ZERO);
            listener.latency(result);
            return;
        }
        BandwidthResult result = endpoint.measureBandwidth(workload.sizeBytes(), this);
        if (workload.length() instanceof RunLength.Endless) {
            listener.stopped(true);
        } else {
            listener.bandwidth(row(result));
        }
    }

    /** As in perftest, two-way traffic is summed only when it is timed, and a forwarder counts each frame once. */
    private Report row(BandwidthResult result) {
        TestSpec test = spec.test();
        boolean summed = test.workload().bidirectional()
                && !(test.workload().length() instanceof RunLength.Counted)
                && !forwards();
        return summed ? Report.sentAndReceived(result) : Report.own(result, test);
    }

    private boolean forwards() {
        return spec.ethernet().isPresent() && spec.ethernet().get().forwards();
    }

    @Override
    public void ready() {
        listener.starting();
    }

    @Override
    public PeerState peerState() {
        return PeerState.SILENT;
    }

    @Override
    public boolean stopRequested() {
        return stopWasRequested.getAsBoolean();
    }

    @Override
    public boolean waitsForPeerToStart() {
        return spec.role() == Role.RESPONDER || forwards();
    }

    /** Senders come and go while an endless receiver runs. */
    @Override
    public Duration peerPause() {
        return waitsForPeerToStart() && spec.test().workload().length() instanceof RunLength.Endless
                ? Duration.ofDays(3650)
                : Duration.ZERO;
    }

    @Override
    public void interval(BandwidthResult result) {
        listener.bandwidth(row(result));
        listener.starting();
    }
}
