package rdmabench.cli.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The verbs calls that each end of a test made on the ideal NIC, one a line. */
public record Calls(List<String> server, List<String> client) {
    /** Runs the same command at both ends. It must be a process, as the record is set in the environment. */
    public static Calls of(Launch both, Path folder) throws IOException {
        Path server = Files.createTempFile(folder, "server", ".txt");
        Path client = Files.createTempFile(folder, "client", ".txt");
        Rig.IDEAL
                .run(both.env("IDEAL_NIC_RECORD", server), both.env("IDEAL_NIC_RECORD", client))
                .assertSucceeded();
        return new Calls(Files.readAllLines(server), Files.readAllLines(client));
    }
}
