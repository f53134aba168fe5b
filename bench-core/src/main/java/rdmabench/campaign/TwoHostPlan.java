package rdmabench.campaign;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import rdmabench.agent.client.Link;
import rdmabench.diagnosis.Expectations;
import rdmabench.diagnosis.LinkFindings;
import rdmabench.model.Finding;
import rdmabench.model.Flow;
import rdmabench.model.PortChoice;
import rdmabench.model.PortRef;
import rdmabench.model.PortScope;
import rdmabench.model.TrafficClass;

/** What {@code check} and {@code soak} share: they pair the ports of two hosts, probe each pair, and run their traffic on those that work. */
public final class TwoHostPlan implements Campaign.Plan {
    private final Agents agents;
    private final Request request;
    private final Traffic traffic;
    private final List<LinkRun> links = new ArrayList<>();
    private final List<Finding> setUp = new ArrayList<>();

    /**
     * What the user asked for.
     *
     * @param far the ports of {@code --remote-dev}
     * @param loopback whether there is one host; only then may the traffic cross no cable
     * @param gpu whether GPU memory is tested too
     */
    public record Request(
            PortScope near,
            List<PortChoice> far,
            TrafficClass traffic,
            Expectations expectations,
            boolean loopback,
            boolean gpu,
            Duration timeout) {}

    /** The measurements of a command. */
    public interface Traffic {
        /** Takes the links that passed their probes; there is at least one. */
        void run(Campaign campaign, List<LinkRun> links);

        /** Why the links passed, in one line. */
        String summary(List<LinkRun> links);

        /** What the headline should say whatever the verdict. */
        default Optional<String> remark() {
            return Optional.empty();
        }
    }

    public TwoHostPlan(Agents agents, Request request, Traffic traffic) {
        this.agents = agents;
        this.request = request;
        this.traffic = traffic;
    }

    @Override
    public void measure(Campaign campaign) {
        agents.requireAll();
        PortSelection selection = new PortSelection(campaign, request);
        Pairing pairing = new Pairing(agents, selection, request);
        try {
            if (pairing.hasCandidates() || request.loopback()) {
                campaign.begin("the probes");
                pairing.run(request.timeout());
            }
        } finally {
            setUp.addAll(selection.findings(
                    pairing.matches.stream().map(match -> match.link().pair()).toList()));
            setUp.addAll(pairing.findings);
        }
        if (pairing.matches.isEmpty() && setUp.stream().noneMatch(Finding::fails)) {
            setUp.addAll(selection.explainNoPair());
        }
        List<LinkRun> working = new ArrayList<>();
        for (Pairing.Match match : pairing.matches) {
            LinkRun run = new LinkRun(campaign, match, request.expectations(), pairing.matches.size() > 1);
            Link link = run.link();
            links.add(run);
            campaign.noteTested(run.ports());
            setUp.addAll(LinkFindings.between(link.a().info(), link.b().info()));
            run.rule(
                    "probes",
                    match.failure().stream().toList(),
                    "verified payloads of " + Probes.sizes(link) + " bytes, each way");
            match.failure().ifPresentOrElse(run::noteFailure, () -> working.add(run));
        }
        if (!working.isEmpty()) {
            traffic.run(campaign, working);
            working.forEach(LinkRun::noteFinished);
        }
        agents.requireAll();
    }

    @Override
    public void record(Campaign campaign) {
        // A host may have been lost while its counters were read.
        if (campaign.problems().isEmpty()) {
            campaign.attempt(agents::requireAll);
        }
        Map<PortRef, Double> provedGbps = new HashMap<>();
        links.forEach(link -> link.ports().forEach(port -> provedGbps.merge(port.ref(), link.provedGbps(), Math::max)));
        List<Finding> found = request.expectations().excuseLowRates(setUp, provedGbps);
        campaign.addFirst(found);
        campaign.rule("hosts and ports", found, "nothing wrong was found");
        campaign.judgeCounters(campaign.logs().entrySet().stream()
                .flatMap(entry -> entry.getValue().findings(payloadBytes(entry.getKey()), links.size() > 1).stream())
                .distinct()
                .toList());
        links.forEach(LinkRun::save);
        if (!request.loopback() && links.stream().anyMatch(LinkRun::stayedInOneCard)) {
            campaign.problem(PortSelection.provesNothing("port_xmit_data shows that the card looped the traffic back"));
        }
    }

    private long payloadBytes(Port port) {
        return links.stream()
                .filter(link -> link.ports().contains(port))
                .mapToLong(link -> link.payloadBytes(Flow.A_TO_B) + link.payloadBytes(Flow.B_TO_A))
                .sum();
    }

    @Override
    public Optional<String> remark() {
        return traffic.remark();
    }

    @Override
    public String summary() {
        return (request.loopback() ? "loopback, " : "")
                + (links.stream().allMatch(run -> run.link().isSoftware()) ? "software device, " : "")
                + Campaign.trainedRates(
                        links.stream().flatMap(run -> run.ports().stream()).map(Port::end), links.size() > 1)
                + "; " + traffic.summary(links);
    }
}
