package rdmabench.agent.server;

import static java.util.Objects.requireNonNull;
import static rdmabench.spec.InvalidSpecException.require;

import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import rdmabench.agent.protocol.Addresses;
import rdmabench.agent.protocol.Answer;
import rdmabench.agent.protocol.Attachment;
import rdmabench.agent.protocol.Command;
import rdmabench.agent.protocol.GpuChoice;
import rdmabench.agent.protocol.Limits;
import rdmabench.agent.protocol.TestPlan;
import rdmabench.control.CmDialer;
import rdmabench.endpoint.Adapter;
import rdmabench.endpoint.AddressLink;
import rdmabench.endpoint.CmLink;
import rdmabench.endpoint.DataLink;
import rdmabench.endpoint.Endpoint;
import rdmabench.endpoint.QpAddress;
import rdmabench.model.Latency;
import rdmabench.os.RunException;
import rdmabench.result.BandwidthResult;
import rdmabench.result.LatencyResult;
import rdmabench.spec.InvalidSpecException;
import rdmabench.spec.Metric;
import rdmabench.spec.Role;
import rdmabench.spec.TestSpec;
import rdmabench.verbs.CmId;

/** One end of a test, on an agent. Its public steps are called on the session's thread, and run on the job's. */
final class TestEnd {
    private static final int LATENCY_PARTS = 5;

    private final Job job;
    private final Command.Open order;
    private final TestSpec spec;

    private @Nullable Endpoint endpoint;
    private @Nullable DataLink link;
    private @Nullable CmId listener;
    private boolean connected;
    private boolean knowsPeer;
    private @Nullable RunSupervisor supervisor;

    TestEnd(Job job, Command.Open order, TestSpec spec) {
        this.job = job;
        this.order = order;
        this.spec = spec;
    }

    CompletableFuture<Answer> open() {
        return job.submit(() -> {
            Attachment attachment = order.attachment();
            Adapter adapter =
                    job.owned.push(attachment.throughCm() ? adapterOfAddress() : Adapter.open(attachment.portSpec()));
            endpoint = job.owned.push(Endpoint.open(
                    adapter, GpuChoice.resolve(spec, attachment.device()), order.role(), attachment.terms()));
            if (!attachment.throughCm()) {
                link = AddressLink.open(endpoint);
                connected = true;
                return new Answer.Opened(Addresses.encode(link.addresses()), 0);
            }
            CmLink cm = new CmLink(endpoint, order.secret());
            link = cm;
            listener = order.role() == Role.RESPONDER ? job.owned.push(cm.listen(attachment.localAddress())) : null;
            return new Answer.Opened(Addresses.NONE, listener == null ? 0 : listener.servicePort());
        });
    }

    private Adapter adapterOfAddress() {
        Attachment attachment = order.attachment();
        CmId id = job.owned.push(CmId.create(false));
        id.bind(attachment.localAddress());
        if (!id.isOnDevice() || !id.device().name().equals(attachment.device()) || id.port() != attachment.port()) {
            throw new RunException("RDMA CM does not find "
                    + attachment.localAddress().getHostString() + " on " + attachment.device());
        }
        return Adapter.of(id);
    }

    CompletableFuture<Answer> connect(Command.Connect command) {
        InetSocketAddress responder = Attachment.address(command.responder(), command.servicePort());
        return job.submit(() -> {
            if (connected || !(link instanceof CmLink cm)) {
                throw new InvalidSpecException("the test has no RDMA CM connection to make");
            }
            if (listener == null) {
                cm.dial(new CmDialer(
                        responder, Optional.of(order.attachment().localAddress().getAddress()), spec.path()));
            } else {
                cm.accept(listener);
                listener.close();
            }
            connected = true;
            return new Answer.Opened(Addresses.encode(cm.addresses()), 0);
        });
    }

    CompletableFuture<Answer> setPeerAddresses(String addresses) {
        List<QpAddress> peer = Addresses.decode(addresses, spec.queues().qps());
        return job.submit(() -> {
            require(connected && !knowsPeer, "a test takes its peer's addresses once, when it has queue pairs");
            requireNonNull(link).connect(peer);
            knowsPeer = true;
            return new Answer.Done();
        });
    }

    CompletableFuture<Answer> arm(Command.Arm command) {
        Limits.check(order.plan(), command.length());
        require(!spec.workload().isPassive(order.role()), "this end takes no part in the runs");
        RunSupervisor next = new RunSupervisor(job, command.length(), spec.timeout());
        next.follow(job.submit(() -> {
            require(knowsPeer, "the test is not connected");
            return run(requireNonNull(endpoint), command, next);
        }));
        supervisor = next;
        return next.armed;
    }

    private Answer run(Endpoint end, Command.Arm command, RunSupervisor supervisor) {
        if (spec.workload().metric() == Metric.BANDWIDTH) {
            BandwidthResult result = end.measureBandwidth(command.sizeBytes(), command.length(), supervisor);
            return supervisor.outcome(result.sent(), result.steady(), Optional.empty(), List.of());
        }
        LatencyResult result = end.measureLatency(command.sizeBytes(), command.length(), supervisor);
        if (order.role() != Role.INITIATOR) {
            return supervisor.outcome(Optional.empty(), Optional.empty(), Optional.empty(), List.of());
        }
        double[] samples = result.samplesNanos(false);
        return supervisor.outcome(
                Optional.empty(),
                Optional.empty(),
                Optional.of(Latency.of(result).withSamples(mediansUs(samples))),
                order.plan().has(TestPlan.Trait.REPORTS_SAMPLES)
                        ? Arrays.stream(samples).boxed().toList()
                        : List.of());
    }

    /** The median of each of a few consecutive parts of the run. They show the spread of the run's median. */
    private static List<Double> mediansUs(double[] nanos) {
        int each = nanos.length / LATENCY_PARTS;
        return IntStream.range(0, each == 0 ? 0 : LATENCY_PARTS)
                .mapToObj(part -> {
                    double[] sorted = Arrays.copyOfRange(nanos, part * each, (part + 1) * each);
                    Arrays.sort(sorted);
                    return sorted[each / 2] / 1e3;
                })
                .toList();
    }

    RunSupervisor supervisor() {
        require(supervisor != null, "the test is not armed");
        return requireNonNull(supervisor);
    }
}
