package rdmabench.check;

import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import rdmabench.agent.client.Link;
import rdmabench.agent.client.Trial;
import rdmabench.agent.client.TrialException;
import rdmabench.campaign.LinkRun;
import rdmabench.diagnosis.Figures;
import rdmabench.model.Bandwidth;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.Flow;
import rdmabench.model.Measurement;
import rdmabench.result.Throughput;

/** TCP between the two ports' IP addresses. It is not the link under test, so it can only warn. */
final class TcpTraffic {
    private static final Duration WINDOW = Duration.ofMillis(700);
    private static final int STREAMS = 8;
    private static final double WARNING_SHARE = 0.5;

    private TcpTraffic() {}

    static void run(LinkTests tests) {
        LinkRun run = tests.run;
        double writesGbps = tests.writesGbps.getOrDefault(Flow.A_TO_B, 0.0);
        Link link = run.link();
        tests.begin("the TCP test");
        String interfaces =
                link.ends().stream().map(TcpTraffic::describeInterface).collect(Collectors.joining("; "));
        run.setting("IP interfaces", interfaces);
        if (link.a().ipAddress().isEmpty()) {
            run.rule(
                    "TCP",
                    List.of(Fault.TCP_NOT_MEASURED.on(
                            link.a().info(),
                            "TCP was not measured: the two ports have no pair of IP addresses",
                            interfaces,
                            "give both an address with ip address add; InfiniBand needs modprobe ib_ipoib first")),
                    "");
            return;
        }
        try {
            double best = Math.max(measure(run, 1), measure(run, STREAMS));
            List<Finding> findings = link.isSoftware() || best >= WARNING_SHARE * writesGbps
                    ? List.of()
                    : List.of(
                            Fault.SLOW_TCP.on(
                                    link.a().info(),
                                    "TCP reaches " + Figures.gbps(best) + " where RDMA writes reach "
                                            + Figures.gbps(writesGbps) + ", so the limit is IP and not the link",
                                    interfaces,
                                    "raise the MTU (ip link set DEV mtu), on older InfiniBand adapters after echo connected > /sys/class/net/DEV/mode; or use more streams, or an RDMA protocol"));
            run.rule("TCP", findings, Figures.gbps(best));
        } catch (TrialException e) {
            run.rule(
                    "TCP",
                    List.of(Fault.TCP_NOT_MEASURED.on(
                            e.end().info(),
                            "TCP does not get through on " + link,
                            String.valueOf(e.getMessage()),
                            "allow TCP between the two addresses, on any port (nft list ruleset)")),
                    "");
        }
    }

    private static double measure(LinkRun run, int streams) {
        Throughput sent = Trial.measureTcp(run.link(), streams, WINDOW);
        Bandwidth bandwidth = Bandwidth.of(sent);
        run.add(Measurement.ofTcp(streams, sent.sizeBytes(), Flow.A_TO_B, bandwidth));
        return bandwidth.gbps();
    }

    private static String describeInterface(Link.End end) {
        return end.info().port().interfaces().stream()
                .filter(net -> end.ipAddress().isEmpty()
                        || net.addresses().stream()
                                .anyMatch(address ->
                                        address.startsWith(end.ipAddress().get() + "/")))
                .findFirst()
                .map(net -> net.name() + " on " + end.info().host()
                        + net.ipoibMode()
                                .map(mode -> ", IPoIB " + mode + " mode")
                                .orElse("")
                        + ", MTU "
                        + (net.mtuBytes().isPresent()
                                ? String.valueOf(net.mtuBytes().getAsInt())
                                : "unknown"))
                .orElse("none on " + end);
    }
}
