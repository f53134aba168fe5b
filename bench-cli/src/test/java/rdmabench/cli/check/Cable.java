package rdmabench.cli.check;

import rdmabench.cli.rig.Launch;

/** The VM's cable from rxe0 to rxe1, and ways to spoil it. Closing mends it. */
final class Cable implements AutoCloseable {
    Cable() {
        plug();
    }

    static void run(String script) {
        Launch.shell(script).run().assertSucceeded();
    }

    /** Puts a queueing discipline on the way from rxe1 to rxe0. */
    void shape(String discipline) {
        run("tc qdisc replace dev veth1 root " + discipline);
    }

    void unplug() {
        run("ip link set veth0 down");
    }

    /** Fixed neighbours let a fault strike the RDMA packets, where it would otherwise stop ARP first. */
    void plug() {
        run("""
                ip link set veth0 up mtu 9000
                ip route replace 192.0.2.2 dev veth0 table 101
                ip address replace 2001:db8::1/64 dev veth0
                ip route replace 2001:db8::2 dev veth0 table 101
                ip neighbour replace 192.0.2.2 lladdr 02:00:00:00:00:02 dev veth0
                ip neighbour replace 192.0.2.1 lladdr 02:00:00:00:00:01 dev veth1
                until [ "$(rdma link | grep -c 'rxe[01]/1 state ACTIVE')" = 2 ]; do sleep 0.1; done
                """);
    }

    @Override
    public void close() {
        run("tc qdisc delete dev veth1 root 2>/dev/null || true");
        plug();
    }
}
