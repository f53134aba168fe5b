package rdmabench.cli.check;

import rdmabench.cli.rig.Launch;

/** The VM's cable from rxe0 to rxe1, and ways to spoil it. Closing mends it. */
final class Cable implements AutoCloseable {
    /** Fixed neighbours let a fault strike the RDMA packets, where it would otherwise stop ARP first. */
    Cable() {
        run("""
                ip neighbour replace 192.0.2.2 lladdr 02:00:00:00:00:02 dev veth0
                ip neighbour replace 192.0.2.1 lladdr 02:00:00:00:00:01 dev veth1
                """);
    }

    static void run(String script) {
        Launch.shell(script).run().assertSucceeded();
    }

    /** Puts a queueing discipline on the way from rxe1 to rxe0. */
    void shape(String discipline) {
        run("tc qdisc replace dev veth1 root " + discipline);
    }

    @Override
    public void close() {
        run("ip link set veth0 mtu 9000; tc qdisc delete dev veth1 root 2>/dev/null || true");
    }
}
