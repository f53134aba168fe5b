package rdmabench.cli.rig;

import java.util.List;

/** Who is at each end of a test. */
public enum Pairing {
    BOTH_OURS(Launch.Kind.IN_PROCESS, Launch.Kind.IN_PROCESS),
    C_SERVER(Launch.Kind.C_PERFTEST, Launch.Kind.IN_PROCESS),
    C_CLIENT(Launch.Kind.IN_PROCESS, Launch.Kind.C_PERFTEST);

    public static final List<Pairing> WITH_C = List.of(C_SERVER, C_CLIENT);

    private final Launch.Kind serverKind;
    private final Launch.Kind clientKind;

    Pairing(Launch.Kind serverKind, Launch.Kind clientKind) {
        this.serverKind = serverKind;
        this.clientKind = clientKind;
    }

    /** Without {@code -F}, C perftest gives up when a busy machine spoils its clock calibration. */
    public Launch server(String line) {
        return Launch.of(serverKind, line).with("-F");
    }

    public Launch client(String line) {
        return Launch.of(clientKind, line).with("-F");
    }

    public Rig.Pair run(Rig rig, String line) {
        return rig.run(server(line), client(line));
    }

    /** Our end; the client if both are. */
    public Outcome ours(Rig.Pair pair) {
        return this == C_CLIENT ? pair.server() : pair.client();
    }
}
