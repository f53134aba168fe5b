package rdmabench.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import rdmabench.diagnosis.PortRoles;
import rdmabench.document.Json;
import rdmabench.model.Inventory;
import rdmabench.model.LinkEnd;
import rdmabench.model.PortChoice;
import rdmabench.model.PortScope;
import rdmabench.os.RunException;
import rdmabench.os.TextFile;

/** The options that say which ports matter: a picocli mixin. */
public final class ScopeOptions {
    private static final int MAX_MEBIBYTES = 16;

    @Option(
            names = {"-d", "--dev"},
            paramLabel = "DEV[:PORT]",
            split = ",",
            description = "Use only these ports. Each of them must work (default: all ports in use).")
    private List<String> ports = new ArrayList<>();

    @Option(
            names = "--like",
            paramLabel = "GOOD.json",
            description = "Compare with a good host. Make the file on that host with `rdmabench doctor --json`.")
    private @Nullable Path like;

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    public PortScope toSpec() {
        if (like != null) {
            requireNotOverwritten(like);
        }
        return new PortScope(
                ports.stream()
                        .map(String::strip)
                        .map(PortChoice::parse)
                        .distinct()
                        .toList(),
                Optional.ofNullable(like).map(ScopeOptions::goodHost));
    }

    /** Otherwise a faulty host would become the good one, and pass the next time. */
    private void requireNotOverwritten(Path file) {
        for (CommandSpec mixin : command.mixins().values()) {
            if (mixin.userObject() instanceof ResultFiles results) {
                results.protect(List.of(file));
            }
        }
    }

    private static Inventory goodHost(Path file) {
        String text = TextFile.read(file, MAX_MEBIBYTES);
        try {
            return onlyHostOf(text);
        } catch (RunException e) {
            throw TextFile.unreadable(
                    file,
                    e.getMessage()
                            + "; --like takes the file that `rdmabench doctor --json FILE` writes on a good host");
        }
    }

    private static Inventory onlyHostOf(String text) {
        if (!text.stripLeading().startsWith("{")) {
            throw new RunException(text.isBlank() ? "it is empty" : "it is not JSON");
        }
        List<Inventory> hosts = Json.read(text).hosts().stream()
                .flatMap(host -> host.inventory().stream())
                .toList();
        if (hosts.size() != 1) {
            throw new RunException("it describes " + hosts.size() + " hosts, not one");
        }
        Inventory good = hosts.getFirst();
        if (LinkEnd.all(good.hostname(), good).stream()
                .noneMatch(end -> end.port().isActive() && !PortRoles.isManagement(end))) {
            throw new RunException("its host has no active port");
        }
        return good;
    }
}
