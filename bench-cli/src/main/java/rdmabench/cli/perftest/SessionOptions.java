package rdmabench.cli.perftest;

import static rdmabench.spec.InvalidSpecException.require;
import static rdmabench.spec.InvalidSpecException.requireRange;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import rdmabench.os.Affinity;
import rdmabench.perftest.ControlSpec;
import rdmabench.perftest.RateUnit;
import rdmabench.perftest.SessionSpec;
import rdmabench.spec.Gid;
import rdmabench.spec.LinkLayer;
import rdmabench.spec.MemorySpec;
import rdmabench.spec.PathSpec;
import rdmabench.spec.Placement;
import rdmabench.spec.PortSpec;
import rdmabench.spec.QueueSpec;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Workload;

/** Reads the options that say where a test runs, and puts the whole session together. */
final class SessionOptions {
    private static final int DEFAULT_PORT = 18_515;
    /** perftest's own group. A client's is the next one up, so that the two ends of a ping-pong hear only each other. */
    private static final Gid DEFAULT_GROUP = new Gid(0xff01_0000_0002_c985L, 0);

    private final Arguments arguments;
    private final TrafficOptions traffic;

    private SessionOptions(Arguments arguments) {
        this.arguments = arguments;
        this.traffic = new TrafficOptions(arguments);
    }

    static SessionSpec read(Arguments arguments) {
        return new SessionOptions(arguments).session();
    }

    private SessionSpec session() {
        Workload workload = traffic.workload();
        QueueSpec queues = traffic.queues(workload);
        Duration timeout =
                Duration.ofSeconds(arguments.integer(Flag.TIMEOUT).orElse((int) TestSpec.DEFAULT_TIMEOUT.toSeconds()));
        TestSpec test = new TestSpec(
                workload,
                queues,
                path(),
                memory(),
                traffic.pacing(),
                placement(),
                traffic.recording(workload),
                timeout);
        boolean raw = arguments.tool().isRaw();
        return new SessionSpec(
                test,
                port(),
                control(),
                raw ? OptionalInt.empty() : arguments.integer(Flag.MTU),
                !arguments.has(Flag.SIZE) || workload.sweep(),
                arguments.has(Flag.REVERSED),
                arguments.has(Flag.WARM_UP),
                arguments.has(Flag.GIGABITS) ? RateUnit.GIGABITS : RateUnit.MEBIBYTES,
                arguments.has(Flag.REPORT_PER_PORT),
                raw ? Optional.of(EthernetOptions.read(arguments, workload, test.path())) : Optional.empty());
    }

    private ControlSpec control() {
        ControlSpec.Method method = ControlSpec.Method.TCP;
        if (arguments.has(Flag.CONNECTIONLESS) || arguments.tool().isRaw()) {
            method = ControlSpec.Method.NONE;
        } else if (arguments.has(Flag.RDMA_CM)) {
            method = ControlSpec.Method.CM;
        } else if (arguments.has(Flag.CM_HANDSHAKE)) {
            method = ControlSpec.Method.CM_HANDSHAKE;
        }
        ControlSpec.ComparedOnly comparedOnly = new ControlSpec.ComparedOnly(
                arguments.hasHarmless("--no_enhanced_reorder"),
                arguments.has(Flag.DURATION) ? 0 : traffic.iterations());
        return new ControlSpec(
                method,
                arguments.host(),
                arguments.integer(Flag.PORT).orElse(DEFAULT_PORT),
                arguments.has(Flag.IPV6_ADDRESS),
                arguments.text(Flag.BIND_SOURCE_IP),
                !arguments.has(Flag.NO_NEGOTIATION),
                comparedOnly);
    }

    private PortSpec port() {
        OptionalInt link = arguments.choice(Flag.FORCE_LINK, "IB", "Ethernet");
        OptionalInt gidIndex = arguments.integer(Flag.GID_INDEX);
        return new PortSpec(
                arguments.text(Flag.DEVICE),
                arguments.integer(Flag.DEVICE_PORT).orElse(1),
                gidIndex.isEmpty() && arguments.has(Flag.MULTICAST) ? OptionalInt.of(0) : gidIndex,
                arguments.has(Flag.IPV6_GID),
                link.isEmpty()
                        ? Optional.empty()
                        : Optional.of(link.getAsInt() == 0 ? LinkLayer.INFINIBAND : LinkLayer.ETHERNET),
                arguments.has(Flag.DUAL_PORT));
    }

    private PathSpec path() {
        if (!arguments.tool().isRaw()) {
            arguments.requireCompanion(Flag.TYPE_OF_SERVICE, Flag.RDMA_CM);
        }
        arguments.requireCompanion(Flag.MULTICAST_GROUP, Flag.MULTICAST);
        PathSpec usual = PathSpec.DEFAULT;
        Optional<Gid> group = Optional.empty();
        if (arguments.has(Flag.MULTICAST)) {
            group = Optional.of(arguments
                    .read(Flag.MULTICAST_GROUP, "16 bytes with colons between them", SessionOptions::parseGroup)
                    .orElse(new Gid(
                            DEFAULT_GROUP.high(),
                            arguments.host().isPresent() != arguments.has(Flag.REVERSED) ? 1 : 0)));
        }
        return new PathSpec(
                arguments.integer(Flag.SERVICE_LEVEL).orElse(usual.serviceLevel()),
                arguments
                        .integer(Flag.TYPE_OF_SERVICE)
                        .orElse(arguments.integer(Flag.TRAFFIC_CLASS).orElse(usual.trafficClass())),
                arguments.integer(Flag.PKEY_INDEX).orElse(usual.pkeyIndex()),
                arguments.integer(Flag.ACK_TIMEOUT).orElse(usual.ackTimeout()),
                arguments.integer(Flag.RETRY_COUNT).orElse(usual.retryCount()),
                arguments
                        .read(
                                Flag.FLOW_LABEL,
                                "whole numbers with commas between them",
                                text -> Numbers.list(text, ","))
                        .orElse(List.of()),
                arguments.integer(Flag.DESTINATION_LID),
                group);
    }

    private static Gid parseGroup(String text) {
        List<Integer> numbers = Numbers.list(text, ":");
        requireRange("bytes", numbers.size(), Gid.BYTES, Gid.BYTES);
        byte[] bytes = new byte[Gid.BYTES];
        for (int i = 0; i < bytes.length; i++) {
            requireRange("byte", numbers.get(i), 0, 255);
            bytes[i] = numbers.get(i).byteValue();
        }
        return Gid.of(bytes);
    }

    private MemorySpec memory() {
        arguments.requireCompanion(Flag.MAPPED_FILE_OFFSET, Flag.MAPPED_FILE);
        MemorySpec.Location location =
                arguments.has(Flag.HUGE_PAGES) ? new MemorySpec.HugePages() : new MemorySpec.HostPages();
        Optional<Path> file = arguments.path(Flag.MAPPED_FILE);
        if (file.isPresent()) {
            require(
                    !arguments.has(Flag.HUGE_PAGES) && !arguments.has(Flag.REGION_PER_QP),
                    "--mmap cannot be used with --use_hugepages or --mr_per_qp");
            location = new MemorySpec.MappedFile(
                    file.get(),
                    arguments
                            .read(Flag.MAPPED_FILE_OFFSET, "a size such as 4096 or 1M", Numbers::bytes)
                            .orElse(0L));
        }
        Optional<Path> payload = arguments.path(Flag.PAYLOAD_FILE);
        return new MemorySpec(
                GpuOptions.read(arguments).orElse(location),
                arguments.has(Flag.ON_DEMAND_PAGING),
                !arguments.has(Flag.STRICT_ORDERING),
                arguments.has(Flag.REGION_PER_QP),
                arguments.has(Flag.NULL_REGION_FLAG),
                payload.isPresent() ? PayloadFile.read(payload.get()) : List.of());
    }

    private Placement placement() {
        List<Integer> cpus = arguments
                .read(
                        Flag.PIN_CORES,
                        "a list such as 0-3,8",
                        text -> Affinity.parseList(text).stream().boxed().toList())
                .orElse(List.of());
        require(cpus.isEmpty() != arguments.has(Flag.PIN_CORES), "--pin_cores names no CPU");
        return new Placement(
                arguments.integer(Flag.THREADS).orElse(1),
                cpus,
                arguments.integer(Flag.NUMA_NODE),
                !arguments.has(Flag.DISABLE_NUMA),
                Placement.Share.ALL);
    }
}
