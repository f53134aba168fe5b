package rdmabench.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Ports;
import rdmabench.cli.rig.Rig;
import rdmabench.cli.rig.Running;
import rdmabench.os.Deadline;

/** Kills a peer, on either rig. */
final class Kill {
    private Kill() {}

    /** Kills one end once traffic flows. Our end must say so within the limit, and print no row. */
    static void midRun(Rig rig, String test, Launch.Kind victimKind, boolean victimServes, Duration limit) {
        Launch victim = Launch.of(victimKind, test + " -F");
        Launch survivor = Launch.inProcess(test);
        int port = Ports.next();
        try (Running server = rig.startServer(victimServes ? victim : survivor, port);
                Running client = rig.startClient(victimServes ? survivor : victim, port)) {
            Running ours = victimServes ? client : server;
            awaitTraffic(ours);
            assertThat(server.hasEnded() || client.hasEnded())
                    .as("an early end of %s%s", server.output(), client.output())
                    .isFalse();
            (victimServes ? server : client).signal("KILL");

            assertThat(ours.await(limit).assertFailed(1, "the peer").rows()).isEmpty();
        }
    }

    /** C perftest calibrates its clock for 219 ms between its last exchange and its first message. */
    static void awaitTraffic(Running ours) {
        ours.awaitOutput("#bytes");
        Deadline.after(Duration.ofMillis(400)).await();
    }
}
