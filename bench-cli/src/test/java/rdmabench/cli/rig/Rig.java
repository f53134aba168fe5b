package rdmabench.cli.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;

/** Where a pair of perftest commands runs. A test's tag, {@code ideal} or {@code rxe}, puts it on that rig. */
public enum Rig {
    IDEAL("ideal0", "ideal1", "127.0.0.1"),
    RXE("rxe0", "rxe1", "192.0.2.1"),
    /** Software iWARP, in the same VM as {@link #RXE}. A test class must be marked {@link OnSiw}. */
    SIW("siw0", "siw1", "203.0.113.1");

    public final String serverDevice;
    public final String clientDevice;
    public final String serverAddress;

    /** How the two ends of a test ended. */
    public record Pair(Outcome server, Outcome client) {
        public Pair assertSucceeded() {
            assertThat(List.of(server.status(), client.status()))
                    .as("the statuses of %s%s", server, client)
                    .containsOnly(0);
            return this;
        }
    }

    Rig(String serverDevice, String clientDevice, String serverAddress) {
        this.serverDevice = serverDevice;
        this.clientDevice = clientDevice;
        this.serverAddress = serverAddress;
    }

    /** Returns once a client could connect. Ours waits for its server, but C tries only once. */
    public Running startServer(Launch server, int port) {
        Running running = server.with("-d", serverDevice, "-p", port).start();
        boolean overCm = server.words().contains("-R") || server.words().contains("-z");
        return running.awaitUntil("listened", () -> overCm ? hasCmListener(port) : Ports.hasTcpListener(port));
    }

    private static boolean hasCmListener(int port) {
        return Launch.of(Launch.Kind.SYSTEM, "rdma resource show cm_id state LISTEN")
                .run()
                .out()
                .contains(":" + port + " ");
    }

    public Running startClient(Launch client, int port) {
        boolean ipv6 = client.words().contains("--ipv6-addr");
        String host = !ipv6 ? serverAddress : this == RXE ? "2001:db8::1" : "::1";
        return client.with("-d", clientDevice, "-p", port, host).start();
    }

    public Pair run(Launch server, Launch client) {
        int port = Ports.next();
        try (Running serving = startServer(server, port);
                Running calling = startClient(client, port)) {
            Outcome called = calling.await();
            try {
                return new Pair(serving.await(), called);
            } catch (AssertionError stuck) {
                throw new AssertionError("the server outlived " + called, stuck);
            }
        }
    }

    public Pair run(Launch both) {
        return run(both, both);
    }
}
