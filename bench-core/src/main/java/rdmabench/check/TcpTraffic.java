package rdmabench.check;

import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import rdmabench.agent.client.Link;
import rdmabench.agent.client.Trial;
import rdmabench.agent.client.TrialException;
import rdmabench.campaign.LinkRun;
import rdmabench.diagnosis.Figures;
import rdmabench.diagnosis.TrafficFindings;
import rdmabench.model.Bandwidth;
import rdmabench.model.Finding;
import rdmabench.model.Flow;
import rdmabench.model.Measurement;
import rdmabench.result.Throughput;

/** TCP between the two ports' IP addresses. It is not the link under test, so it can only warn. */
final class TcpTraffic {
    private static final Duration WINDOW = Duration.ofMillis(700);
    private static final int STREAMS = 8;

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
            run.rule("TCP", List.of(TrafficFindings.noIpAddresses(link.a().info(), interfaces)), "");
            return;
        }
        try {
            double best = Math.max(measure(run, 1), measure(run, STREAMS));
            List<Finding> findings = link.isSoftware()
                    ? List.of()
                    : TrafficFindings.ofTcp(link.a().info(), best, writesGbps, interfaces);
            run.rule("TCP", findings, Figures.gbps(best));
        } catch (TrialException e) {
            run.rule("TCP", List.of(TrafficFindings.tcpBlocked(e.failure())), "");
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
