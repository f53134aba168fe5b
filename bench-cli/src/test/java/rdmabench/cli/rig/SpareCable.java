package rdmabench.cli.rig;

/** A cable from rxe_near to rxe_far that can be pulled. RDMA CM may never work again on a device that has been down. */
public final class SpareCable implements AutoCloseable {
    /** The GID index keeps RDMA CM away, which would hold the devices open for as long as this JVM lives. */
    public static final String PORTS = " -d rxe_near --gid-index 1 --timeout 60";

    private static final String RULES = """
            for rule in '10 iif near lookup local' '10 iif far lookup local' \\
              '20 from 198.51.100.1 to 198.51.100.2 lookup 111' '20 from 198.51.100.2 to 198.51.100.1 lookup 112'
            do ip rule %s pref $rule; done
            """;

    public SpareCable() {
        run("""
                ip link add name far type veth peer name near
                ip address add 198.51.100.1/24 dev far
                ip address add 198.51.100.2/24 dev near
                ip link set dev near up
                ip link set dev far up
                ip route add 198.51.100.1 dev near table 112
                rdma link add rxe_far type rxe netdev far
                rdma link add rxe_near type rxe netdev near
                """ + RULES.formatted("add"));
        plug();
    }

    private static void run(String script) {
        Launch.shell(script).run().assertSucceeded();
    }

    public void unplug() {
        run("ip link set dev far down");
    }

    public void plug() {
        run("""
                ip link set dev far up
                ip route replace 198.51.100.2 dev far table 111
                until [ "$(rdma link | grep -cE 'rxe_(near|far)/1 state ACTIVE')" = 2 ]; do sleep 0.1; done
                """);
    }

    @Override
    public void close() {
        run("rdma link delete rxe_far; rdma link delete rxe_near; ip link delete dev far\n"
                + RULES.formatted("delete"));
    }
}
