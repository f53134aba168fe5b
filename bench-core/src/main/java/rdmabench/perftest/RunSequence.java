package rdmabench.perftest;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import rdmabench.control.PeerState;
import rdmabench.endpoint.Endpoint;
import rdmabench.endpoint.Oversight;
import rdmabench.endpoint.QpAddress;
import rdmabench.os.Deadline;
import rdmabench.os.RunException;
import rdmabench.result.BandwidthResult;
import rdmabench.result.LatencyResult;
import rdmabench.spec.Metric;
import rdmabench.spec.Role;
import rdmabench.spec.RunLength;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Workload;

/**
 * The runs of a session, and the barriers and reports between them. A row is passed on only after the exchange that
 * follows its run, so that a peer that failed leaves no result.
 */
final class RunSequence implements Oversight {
    /** How much earlier than this end's timer the peer's may run out. */
    private static final Duration END_SKEW = Duration.ofMillis(500);

    private final SessionSpec spec;
    private final Handshake handshake;
    private final Workload workload;
    private final Conversation conversation;
    private final Endpoint endpoint;
    private final QpAddress firstKey;
    private final SessionListener listener;
    private final BooleanSupplier stopRequested;
    private final LossCheck lossCheck;
    private final Heartbeat heartbeat;
    private final boolean passive;
    private final boolean endless;
    /** Exchanges that must precede the next run. They wait until this end is ready, as the peer starts on the last. */
    private int barriersDue;

    private long verifiedMessages;
    private long verifiedBytes;

    RunSequence(
            SessionSpec spec,
            Handshake handshake,
            Conversation conversation,
            Endpoint endpoint,
            QpAddress firstKey,
            SessionListener listener,
            BooleanSupplier stopRequested) {
        this.spec = spec;
        this.handshake = handshake;
        this.workload = handshake.test().workload();
        this.conversation = conversation;
        this.endpoint = endpoint;
        this.firstKey = firstKey;
        this.listener = listener;
        this.stopRequested = stopRequested;
        this.lossCheck = new LossCheck(workload, handshake.peer(), conversation, listener);
        this.heartbeat = new Heartbeat(conversation, workload, spec.role(), handshake.heartbeatInterval());
        this.passive = workload.isPassive(spec.role());
        this.endless = workload.length() instanceof RunLength.Endless;
    }

    void run() {
        // In perftest, every test except send has one more exchange of keys here.
        barriersDue = workload.operation().isSend() ? 0 : 1;
        lossCheck.warnIfUnconfirmed(spec.role());
        if (passive) {
            awaitPeer();
        } else if (workload.metric() == Metric.LATENCY) {
            measureLatency();
        } else if (endless) {
            measureEndlessly();
        } else {
            measureBandwidth();
        }
        if (verifiedMessages > 0) {
            listener.verified(verifiedMessages, verifiedBytes);
        }
    }

    private void awaitPeer() {
        ready();
        heartbeat.finish();
        // C perftest's counted run may take any time. Twice a timed one's length leaves room for a peer that starts
        // late.
        conversation.exchangeKey(
                firstKey,
                handshake
                        .peerDuration()
                        .map(length -> Deadline.after(
                                length.multipliedBy(2).plus(handshake.test().timeout())))
                        .orElse(afterPeersRun()));
        if (workload.metric() == Metric.BANDWIDTH) {
            Report report = exchangeReport(Report.NONE);
            conversation.exchangeKey(firstKey);
            if (endless || report.iterations() == 0) {
                listener.stopped(false);
            } else {
                listener.bandwidth(report.plausible());
            }
        }
    }

    private void measureLatency() {
        for (int size : workload.sizes()) {
            barriersDue += workload.usesReceives() ? 1 : 0;
            LatencyResult result = endpoint.measureLatency(size, this);
            requireWholeWindow(result, handshake.test(), handshake.peerPause());
            if (isLast(size) && !workload.operation().isWrite()) {
                heartbeat.finish();
                conversation.exchangeKey(firstKey, afterRun());
            }
            listener.latency(result);
        }
    }

    /** A round trip that never ends leaves no sample, so the others alone would look healthy. */
    static void requireWholeWindow(LatencyResult result, TestSpec test, Duration peerPause) {
        if (test.workload().length() instanceof RunLength.Timed timed) {
            Duration sampled = Duration.ofMillis((long) (result.sampleCount() * 1000 / result.roundTripsPerSecond()));
            Duration missing = timed.window().minus(sampled);
            Duration allowed = END_SKEW.plus(test.pacing().latencyGap()).plus(peerPause);
            if (missing.compareTo(allowed) > 0) {
                throw new RunException("no answer came for the last " + Deadline.describe(missing)
                        + " of the measured window: a message was lost, or the peer stopped early");
            }
        }
    }

    private void measureEndlessly() {
        barriersDue += workload.usesReceives() ? 1 : 0;
        if (workload.bidirectional()
                && !workload.usesReceives()
                && !handshake.peer().ours()) {
            listener.warning(
                    "a C peer does not report during --run_infinitely, so the rows count only what this end sends");
        }
        endpoint.measureBandwidth(workload.sizeBytes(), this);
        if (workload.isPassive(Role.RESPONDER)) {
            heartbeat.finish();
            conversation.exchangeKey(firstKey);
            exchangeReport(Report.NONE);
            conversation.exchangeKey(firstKey);
        }
        listener.stopped(true);
    }

    private void measureBandwidth() {
        for (int size : workload.sizes()) {
            if (spec.sendsUnmeasuredFirst() && !workload.usesReceives()) {
                endpoint.sendUnmeasured(size, this);
                finishHeartbeat(false);
            }
            barriersDue += workload.usesReceives() || workload.bidirectional() ? 1 : 0;

            BandwidthResult result = lossCheck.confirm(endpoint.measureBandwidth(size, this));
            finishHeartbeat(isLast(size));
            verifiedMessages += result.verifiedMessages();
            verifiedBytes += result.verifiedMessages() * size;
            Runnable row = workload.bidirectional() ? concludeTwoWay(result) : concludeOneWay(result, isLast(size));
            if (isLast(size)) {
                conversation.exchangeKey(firstKey, afterRun());
            }
            row.run();
        }
    }

    /** The ends of a two-way test talk between its runs. A passive peer hears nothing else until the last run. */
    private void finishHeartbeat(boolean last) {
        if (last || workload.bidirectional()) {
            heartbeat.finish();
        }
    }

    private Runnable concludeOneWay(BandwidthResult result, boolean last) {
        Report report = Report.own(result, handshake.test());
        if (workload.usesReceives() ? workload.sweep() : last) {
            conversation.exchangeKey(firstKey, afterRun());
        }
        if (last && !workload.usesReceives()) {
            exchangeReport(report);
        }
        return () -> listener.bandwidth(report);
    }

    private Runnable concludeTwoWay(BandwidthResult result) {
        Report local = Report.own(result, handshake.test());
        if (workload.usesReceives() && workload.length() instanceof RunLength.Timed) {
            return () -> listener.bandwidth(Report.sentAndReceived(result));
        }
        boolean reportComesFirst = workload.operation().isSend();
        if (workload.sweep() && !reportComesFirst) {
            conversation.exchangeKey(firstKey, afterRun());
        }
        Report remote = exchangeReport(local).plausible();
        if (remote.sizeBytes() != local.sizeBytes()) {
            throw new RunException("the peer sent messages of " + remote.sizeBytes() + " bytes, and this end of "
                    + local.sizeBytes() + "; give both ends the same --size");
        }
        if (workload.sweep() && reportComesFirst) {
            conversation.exchangeKey(firstKey);
        }
        return () -> listener.bandwidth(local.plus(remote), local, remote);
    }

    private Report exchangeReport(Report own) {
        return conversation.exchangeReport(own, spec.unit(), spec.reportsPerPort(), afterRun());
    }

    private boolean isLast(int size) {
        return size == workload.sizes().getLast();
    }

    private Deadline afterRun() {
        return workload.bidirectional() ? afterPeersRun() : conversation.deadline();
    }

    /** A peer without heartbeats may be busy for any length of time. The wait still ends if it goes away. */
    private Deadline afterPeersRun() {
        return handshake.heartbeatInterval().isZero()
                ? Deadline.NEVER
                : conversation.deadlinePlus(handshake.peerPause());
    }

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // Only the figures depend on the yield, not correctness.
    public void ready() {
        listener.starting();
        for (; barriersDue > 0; barriersDue--) {
            conversation.exchangeKey(firstKey);
        }
        heartbeat.start();
        // A passive peer on this host may have lost its CPU to this thread, and would take it back in the run.
        if (workload.isPassive(spec.role().opposite())) {
            Thread.yield();
        }
    }

    @Override
    public void tick() {
        heartbeat.service();
    }

    @Override
    public PeerState peerState() {
        return conversation.channel().peerState();
    }

    @Override
    public boolean stopRequested() {
        return stopRequested.getAsBoolean();
    }

    @Override
    public void timedCount(long nanos, long messages) {
        listener.progress(nanos, messages);
    }

    @Override
    public Duration peerPause() {
        return handshake.peerPause();
    }

    @Override
    public void interval(BandwidthResult result) {
        if (workload.bidirectional() && workload.usesReceives()) {
            listener.bandwidth(Report.sentAndReceived(result));
        } else if (workload.bidirectional() && handshake.peer().ours()) {
            Report local = Report.own(result, handshake.test());
            Report remote = conversation
                    .exchangeReport(local, spec.unit(), spec.reportsPerPort(), conversation.deadline())
                    .plausible();
            listener.bandwidth(local.plus(remote), local, remote);
        } else {
            listener.bandwidth(Report.own(result, handshake.test()));
        }
        listener.starting();
    }
}
