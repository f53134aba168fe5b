package rdmabench.cli.perftest;

import static rdmabench.cli.perftest.Scope.ATOMIC;
import static rdmabench.cli.perftest.Scope.BW;
import static rdmabench.cli.perftest.Scope.EVERY;
import static rdmabench.cli.perftest.Scope.LAT;
import static rdmabench.cli.perftest.Scope.NOT_ATOMIC;
import static rdmabench.cli.perftest.Scope.NOT_ATOMIC_BW;
import static rdmabench.cli.perftest.Scope.NOT_SEND_BW;
import static rdmabench.cli.perftest.Scope.NOT_WRITE_LAT;
import static rdmabench.cli.perftest.Scope.NULL_REGION;
import static rdmabench.cli.perftest.Scope.RAW;
import static rdmabench.cli.perftest.Scope.RAW_BW;
import static rdmabench.cli.perftest.Scope.READ_OR_ATOMIC;
import static rdmabench.cli.perftest.Scope.SEND;
import static rdmabench.cli.perftest.Scope.SEND_BW;
import static rdmabench.cli.perftest.Scope.SEND_OR_WRITE;
import static rdmabench.cli.perftest.Scope.SEND_OR_WRITE_BW;
import static rdmabench.cli.perftest.Scope.WRITE;

import java.util.EnumSet;
import java.util.Map;
import java.util.Set;

/** The options that the commands act on, in the order of the help. {@link InertFlag} has the rest of perftest's. */
enum Flag {
    PORT("-p --port=PORT", EVERY, "Port of the control connection (18515)."),
    BIND_SOURCE_IP("--bind_source_ip=ADDRESS", EVERY, "Local address to listen on or connect from."),
    IPV6_ADDRESS("--ipv6-addr", EVERY, "Use IPv6 for the control connection and RDMA CM."),
    RDMA_CM(
            "-R --rdma_cm",
            EVERY,
            "Connect everything through RDMA CM, as iWARP needs. HOST must be the address of an RDMA interface."),
    CM_HANDSHAKE("-z --comm_rdma_cm", EVERY, "Carry only the handshake over RDMA CM."),
    REVERSED("--reversed", EVERY, "Swap the roles, so that the server sends."),
    TIMEOUT("--timeout=SECONDS", EVERY, "Give up when the peer or the link is silent this long (10)."),
    NO_NEGOTIATION("--dont_xchg_versions", EVERY, "Do not compare options with the peer."),
    CONNECTIONLESS("--connectionless", SEND_BW, "Receive multicast with no control connection."),

    SERVER("-Z --server", RAW, "Be the end that receives first. Start it before the client."),
    CLIENT("-P --client", RAW, "Be the end that sends first."),
    SOURCE_MAC("-B --source_mac=MAC", RAW, "This end's MAC address."),
    DESTINATION_MAC("-E --dest_mac=MAC", RAW, "The peer's MAC address."),
    SERVER_IP("-J --dest_ip=IP", RAW, "The server's IP address, at both ends. It adds an IP header."),
    CLIENT_IP("-j --source_ip=IP", RAW, "The client's IP address, at both ends."),
    SERVER_PORT("-K --dest_port=N", RAW, "The server's port, at both ends. It adds a UDP header."),
    CLIENT_PORT("-k --source_port=N", RAW, "The client's port, at both ends."),
    LOCAL_MAC(
            "--local_mac=MAC", RAW, "This end's MAC address. The --local and --remote options replace the six above."),
    REMOTE_MAC("--remote_mac=MAC", RAW, "The peer's MAC address."),
    LOCAL_IP("--local_ip=IP", RAW, "This end's IP address."),
    REMOTE_IP("--remote_ip=IP", RAW, "The peer's IP address."),
    LOCAL_PORT("--local_port=N", RAW, "This end's port."),
    REMOTE_PORT("--remote_port=N", RAW, "The peer's port."),
    RAW_IPV6("--raw_ipv6", RAW, "Use IPv6 headers and addresses."),
    TCP("--tcp", RAW, "Use TCP headers instead of UDP."),
    ETHER_TYPE("--ethertype=0xNNNN", RAW, "EtherType (that of the IP header, or else the length)."),
    HOP_LIMIT("-L --hop_limit=N", RAW, "Time to live (64)."),
    VLAN("--vlan_en", RAW, "Tag the frames for VLAN 1."),
    VLAN_PRIORITY("--vlan_pcp=N", RAW, "VLAN priority, 0 to 7; 8 uses each priority in turn (1)."),
    FLOWS("--flows=N", RAW, "Flows, on consecutive ports (1)."),
    FLOW_BURST("--flows_burst=N", RAW, "Frames on one flow before the next (1)."),
    PROMISCUOUS("--promiscuous", RAW, "Also receive the frames that no other rule on the port matches."),
    SNIFFER("--sniffer", RAW_BW, "Receive a copy of every frame on the port."),
    RAW_MULTICAST("--raw_mcast", RAW_BW, "Use the server's IP address as a multicast group."),
    FORWARD("-v --mac_fwd", RAW_BW, "Send each frame back, with its MAC addresses swapped."),
    DEVICE("-d --ib-dev=NAME", EVERY, "RDMA device (the first one)."),
    DEVICE_PORT("-i --ib-port=N", EVERY, "Port of the device (1)."),
    DUAL_PORT("-O --dualport", BW, "Use ports 1 and 2 together, with --qp on each."),
    GID_INDEX("-x --gid-index=N", EVERY, "GID to send from (chosen on RoCE; none on InfiniBand)."),
    IPV6_GID("--ipv6", EVERY, "Prefer an IPv6 GID."),
    FORCE_LINK("--force-link=<IB/Ethernet>", EVERY, "Override the port's link layer."),
    MTU("-m --mtu=BYTES", EVERY, "Path MTU, 256 to 4096 (the lower of the two ports')."),
    SERVICE_LEVEL("-S --sl=N", EVERY, "Service level (0)."),
    TRAFFIC_CLASS("--tclass=N", EVERY, "Traffic class: DSCP times 4, plus the ECN bits (0)."),
    TYPE_OF_SERVICE("-T --tos=N", EVERY, "Traffic class of -R connections."),
    FLOW_LABEL("--flow_label=N,...", EVERY, "Flow labels, assigned to the queue pairs in turn."),
    PKEY_INDEX("--pkey_index=N", EVERY, "Partition key index (0)."),
    DESTINATION_LID("--dlid=LID", EVERY, "Send to this LID instead of the peer's."),
    ACK_TIMEOUT("-u --qp-timeout=N", EVERY, "Retransmit after 4.096 us times 2 to this power (14)."),
    RETRY_COUNT("--retry_count=N", EVERY, "Retransmissions before a request fails (7)."),

    CONNECTION("-c --connection=TYPE", EVERY, "Transport (RC)."),
    SIZE("-s --size=BYTES", NOT_ATOMIC, "Message size, such as 512, 4K or 1M (%SIZE)."),
    ALL("-a --all", NOT_ATOMIC, "Run every power of two from 2 bytes to 8M."),
    ITERATIONS("-n --iters=N", EVERY, "Messages on each queue pair (%ITERATIONS)."),
    DURATION("-D --duration=SECONDS", EVERY, "Run for a time instead of a count."),
    MARGIN("-f --margin=SECONDS", EVERY, "Unmeasured time at each end of -D (a quarter of it)."),
    RUN_INFINITELY("--run_infinitely", BW, "Print a row every -D seconds (5) until stopped."),
    BIDIRECTIONAL("-b --bidirectional", BW, "Send both ways, and report the sum."),
    ATOMIC_TYPE("-A --atomic_type=<FETCH_AND_ADD/CMP_AND_SWAP>", ATOMIC, "Operation (FETCH_AND_ADD)."),
    WRITE_WITH_IMMEDIATE("--write_with_imm", WRITE, "Add immediate data, so that the server sees each write."),
    SEND_WITH_IMMEDIATE("--send_with_imm", SEND, "Add immediate data."),
    MULTICAST("-g --mcg", SEND, "Send to a multicast group, over UD."),
    MULTICAST_GROUP("-M --MGID=B:B:...", SEND, "The group's GID, as 16 bytes."),
    WARM_UP("--perform_warm_up", NOT_SEND_BW, "Send --tx-depth unmeasured messages first."),
    DATA_VALIDATION("--data_validation", NOT_ATOMIC_BW, "Check every byte that arrives. Both ends must be rdmabench."),
    DATA_VALIDATION_DEBUG(
            "--data_validation_debug", NOT_ATOMIC_BW, "Print the settings of --data_validation on standard error."),
    LATENCY_GAP("--latency_gap=MICROSECONDS", LAT, "Pause before each message. The samples include it."),
    RATE_LIMIT("--rate_limit=RATE", BW, "Send no faster than this."),
    RATE_UNITS("--rate_units=<g/M/p>", BW, "Gb/s, MiB/s or messages a second (g)."),
    RATE_LIMIT_TYPE("--rate_limit_type=<HW/SW>", BW, "What limits the rate (HW where it can, else SW)."),
    TYPICAL_FRAME("--typical_pkt_size=BYTES", RAW_BW, "A hint for PP, the adapter's packet pacing."),
    BURST_SIZE("--burst_size=N", BW, "Messages in one burst of the SW rate limiter (1)."),

    QPS("-q --qp=N", BW, "Queue pairs (1)."),
    TX_DEPTH("-t --tx-depth=N", BW, "Messages in flight on a queue pair (128)."),
    RX_DEPTH("-r --rx-depth=N", SEND_OR_WRITE, "Receives kept posted (512)."),
    CQ_MODERATION("-Q --cq-mod=N", BW, "Ask for one CQE every N messages (100; 1 for messages above 8K)."),
    POST_LIST("-l --post_list=N", BW, "Messages in one ibv_post_send call (1)."),
    RECEIVE_POST_LIST("--recv_post_list=N", SEND_OR_WRITE_BW, "Receives in one ibv_post_recv call (1)."),
    INLINE_SIZE(
            "-I --inline_size=BYTES",
            SEND_OR_WRITE,
            "Largest message sent inline (0; in latency tests it depends on the adapter)."),
    OUTSTANDING_READS("-o --outs=N", READ_OR_ATOMIC, "Requests in flight on a queue pair (the adapters' limit)."),
    SHARED_RECEIVE_QUEUE("--use-srq", SEND, "Receive through a shared receive queue (SRQ)."),
    EVENTS("-e --events", EVERY, "Wait for completion events instead of polling the CQ."),
    EVENT_VECTOR("-X --vector=N", EVERY, "Completion vector for -e (0)."),
    POLL_BATCH("--cqe_poll=N", BW, "Take at most N CQEs in one poll."),
    FIXED_POLLING("--disable_dynamic_polling", BW, "Poll for 16 completions instead of up to 64."),
    LOCK_FREE("--no_lock", EVERY, "Let the provider skip its locks."),

    HUGE_PAGES("--use_hugepages", EVERY, "Put the buffer on reserved huge pages."),
    MAPPED_FILE("--mmap=FILE", EVERY, "Use this file as the buffer. The test overwrites it."),
    MAPPED_FILE_OFFSET("--mmap-offset=BYTES", EVERY, "Where in that file the buffer starts (0)."),
    CUDA("--use_cuda=N", EVERY, "Put the buffer on this NVIDIA GPU."),
    CUDA_BUS_ID("--use_cuda_bus_id=ADDRESS", EVERY, "The same, by PCI address."),
    CUDA_DMA_BUF("--use_cuda_dmabuf", EVERY, "Register the CUDA buffer as a dma-buf, which needs no nvidia_peermem."),
    CUDA_PCIE_MAPPING("--use_cuda_pcie_mapping", EVERY, "Map that dma-buf through the GPU's PCIe window."),
    CUDA_MEMORY_TYPE("--cuda_mem_type=<0/1>", EVERY, "Device memory, or managed memory with --odp (0)."),
    ROCM("--use_rocm=N", EVERY, "Put the buffer on this AMD GPU."),
    ROCM_DMA_BUF("--use_rocm_dmabuf", EVERY, "Register the ROCm buffer as a dma-buf."),
    ON_DEMAND_PAGING("--odp", EVERY, "Register for on-demand paging."),
    REGION_PER_QP("--mr_per_qp", BW, "Give each queue pair a buffer of its own."),
    NULL_REGION_FLAG("--use-null-mr", NULL_REGION, "Use the null MR, so that no local memory is read or written."),
    STRICT_ORDERING("--disable_pcie_relaxed", EVERY, "Do not allow relaxed PCIe ordering."),
    PAYLOAD_FILE(
            "--payload_file_path=FILE",
            NOT_WRITE_LAT,
            "Fill the buffer with the 32-bit hexadecimal words in this file."),
    THREADS("--threads=N", BW, "Spread the queue pairs over this many pinned threads (1)."),
    PIN_CORES("--pin_cores=LIST", EVERY, "Run on these CPUs, such as 0-3,8."),
    NUMA_NODE("--numa_node=N", EVERY, "Run on this NUMA node (the adapter's)."),
    DISABLE_NUMA("--disable_numa", EVERY, "Do not move to the adapter's node."),
    WAIT_DESTROY("--wait_destroy=SECONDS", EVERY, "Wait before releasing the queues and buffers."),

    GIGABITS("--report_gbits", BW, "Report Gb/s instead of MiB/s."),
    NO_PEAK("-N --noPeak", BW, "Do not measure the peak."),
    REPORT_BOTH("--report-both", BW, "With -b, also report each direction."),
    REPORT_PER_PORT("--report-per-port", BW, "With -O, also report each port."),
    LIMIT_BANDWIDTH("-w --limit_bw=RATE", BW, "Fail if any average bandwidth is lower. RATE is in the report's unit."),
    LIMIT_MESSAGE_RATE("-y --limit_msgrate=MPPS", BW, "Fail if any message rate is lower."),
    SORTED_SAMPLES("-H --report-histogram --report-histogrm", LAT, "List the samples in ascending order."),
    UNSORTED_SAMPLES("-U --report-unsorted", LAT, "List the samples as they were taken."),
    CYCLES("-C --report-cycles", LAT, "Report cycles of the time-stamp counter."),
    CPU_UTILISATION("--cpu_util", EVERY, "With -D, report the whole machine's CPU use."),
    COUNTERS(
            "-W --report-counters=FILE,...",
            EVERY,
            "Report how much these counters rose. Paths start at the port's sysfs folder."),
    OUTPUT("--output=KIND", EVERY, "Print only this figure."),
    DOCUMENT("--json=FILE", EVERY, "Write the whole run for rdmabench report and compare; - is standard output."),
    JSON("--out_json", EVERY, "Also write the result as perftest's JSON."),
    JSON_FILE("--out_json_file=FILE", EVERY, "Where --out_json writes (perftest_out.json)."),
    HELP("-h --help", EVERY, "Show this help."),
    VERSION("-V --version", EVERY, "Show the perftest release that this command matches.");

    /** The flag that opens each part of the help. */
    static final Map<Flag, String> HEADINGS = Map.of(
            PORT,
            "Finding the peer",
            DEVICE,
            "Port and path",
            CONNECTION,
            "Traffic",
            QPS,
            "Queues",
            HUGE_PAGES,
            "Memory and CPUs",
            GIGABITS,
            "Results");

    /** Scripts pass these to every test. Outside its scope each has no effect, or its value is checked later. */
    private static final Set<Flag> ACCEPTED_BY_ALL = EnumSet.of(
            PORT,
            SERVER,
            CLIENT,
            CLIENT_IP,
            FORWARD,
            SIZE,
            WARM_UP,
            LATENCY_GAP,
            QPS,
            TX_DEPTH,
            RX_DEPTH,
            CQ_MODERATION,
            POST_LIST,
            RECEIVE_POST_LIST,
            INLINE_SIZE,
            POLL_BATCH,
            FIXED_POLLING,
            REGION_PER_QP,
            THREADS,
            GIGABITS,
            NO_PEAK,
            REPORT_BOTH,
            LIMIT_BANDWIDTH,
            LIMIT_MESSAGE_RATE);

    /** The raw Ethernet commands have no control connection, no RDMA path and one kind of request. */
    private static final Set<Flag> NOT_FOR_RAW = EnumSet.of(
            PORT,
            BIND_SOURCE_IP,
            IPV6_ADDRESS,
            RDMA_CM,
            CM_HANDSHAKE,
            REVERSED,
            NO_NEGOTIATION,
            DUAL_PORT,
            GID_INDEX,
            IPV6_GID,
            FORCE_LINK,
            TRAFFIC_CLASS,
            PKEY_INDEX,
            DESTINATION_LID,
            ACK_TIMEOUT,
            RETRY_COUNT,
            CONNECTION,
            ALL,
            SEND_WITH_IMMEDIATE,
            MULTICAST,
            MULTICAST_GROUP,
            DATA_VALIDATION,
            DATA_VALIDATION_DEBUG,
            SHARED_RECEIVE_QUEUE,
            MAPPED_FILE,
            MAPPED_FILE_OFFSET,
            PAYLOAD_FILE,
            REPORT_BOTH,
            REPORT_PER_PORT);

    private final String usage;
    private final Scope scope;
    private final String help;

    Flag(String usage, Scope scope, String help) {
        this.usage = usage;
        this.scope = scope;
        this.help = help;
    }

    Spelling spelling() {
        return Spelling.of(usage);
    }

    String longName() {
        return spelling().longName();
    }

    boolean appliesTo(Tool tool) {
        return scope.includes(tool) && !(tool.isRaw() && NOT_FOR_RAW.contains(this));
    }

    boolean isAcceptedBy(Tool tool) {
        return appliesTo(tool) || ACCEPTED_BY_ALL.contains(this);
    }

    String refusalBy(Tool tool) {
        boolean needsRaw = !tool.isRaw() && (scope == RAW || scope == RAW_BW);
        return longName() + (needsRaw ? " is for raw Ethernet tests" : " is not an option of " + tool.commandName());
    }

    private String rawHelp() {
        return switch (this) {
            case TIMEOUT -> "Give up when frames stop for this long (10).";
            case MTU -> "Largest frame, up to 9600 (1518).";
            case SIZE -> "Frame size with its check sequence, from 64 to -m (-m in a bandwidth test, else 64).";
            case TYPE_OF_SERVICE -> "Type of service in the IP header (0).";
            case FLOW_LABEL -> "IPv6 flow labels, assigned to the flows in turn.";
            case RATE_LIMIT_TYPE -> "What limits the rate: PP is the adapter's packet pacing (SW).";
            default -> help;
        };
    }

    String help(Tool tool) {
        return (tool.isRaw() ? rawHelp() : help)
                .replace("%SIZE", Integer.toString(tool.defaultSizeBytes()))
                .replace("%ITERATIONS", Integer.toString(tool.defaultIterations()));
    }
}
