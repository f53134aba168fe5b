package rdmabench.cli.rig;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import rdmabench.cli.check.Served;
import rdmabench.os.CloseStack;

/** Described hosts that each run {@code serve}. They are named {@code node1} and up, in the order given. */
public record Cluster(List<Served> agents) implements AutoCloseable {
    public static Cluster of(DescribedHost... hosts) {
        try (CloseStack onFailure = new CloseStack()) {
            List<Served> agents = new ArrayList<>();
            for (DescribedHost host : hosts) {
                Served agent = host.named("node" + (agents.size() + 1)).serve();
                onFailure.defer(agent::close);
                agents.add(agent);
            }
            onFailure.transfer();
            return new Cluster(List.copyOf(agents));
        }
    }

    /** What {@code --hosts} calls the host at this index, from 0. */
    public String address(int index) {
        return address(agents.get(index));
    }

    private static String address(Served agent) {
        return agent.address() + ":" + agent.port();
    }

    /** A {@code fabric} command line over all the hosts. */
    public Launch coordinator(String line) {
        String hosts = agents.stream().map(Cluster::address).collect(Collectors.joining(","));
        return Launch.installed(line).with("--launch", "none", "--hosts", hosts, "--token-file", Served.TOKEN_FILE);
    }

    @Override
    public void close() {
        agents.forEach(Served::close);
    }
}
