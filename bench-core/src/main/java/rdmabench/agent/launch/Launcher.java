package rdmabench.agent.launch;

import static rdmabench.spec.InvalidSpecException.require;

import java.io.IOException;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import rdmabench.agent.client.Agent;
import rdmabench.agent.protocol.AgentException;
import rdmabench.control.LineChannel;

/** Starts agents through the cluster's own tools, and speaks to them over standard streams. */
public final class Launcher {
    /** What follows the program's name to make it an agent. */
    public static final List<String> AGENT_ARGUMENTS = List.of("serve", "--stdio");

    private static final Pattern HOST = Pattern.compile("\\w[\\w.@:%+-]*|::[0-9a-fA-F:.]+");
    private static final int LAST_WORDS_CHARS = 400;
    private static final long LAST_WORDS_MILLIS = 300;

    private Launcher() {}

    /**
     * Logs in with keys, as a prompt could not be answered.
     *
     * @param ssh the client and its options
     * @param programs the far host's rdmabench: the first of these paths that is there, or else the last word as it is
     */
    public static Agent ssh(String host, List<String> ssh, List<String> programs, Duration timeout) {
        // In a session of its own, ssh outlives a Ctrl-C long enough for the last readings.
        List<String> command = new ArrayList<>(List.of("setsid"));
        command.addAll(ssh);
        command.addAll(List.of("-T", "-o", "BatchMode=yes", "--", requireHostName(host), script(programs)));
        return start(host, command, timeout);
    }

    /** Starts a job step that may use all that the allocation has on the host, and shares it with other steps. */
    public static Agent slurm(String host, List<String> programs, Duration timeout) {
        return start(
                host,
                List.of(
                        "setsid",
                        "srun",
                        "--job-name=rdmabench",
                        "--nodelist=" + requireHostName(host),
                        "--nodes=1",
                        "--ntasks=1",
                        "--ntasks-per-node=1",
                        "--overlap",
                        "--whole",
                        "--cpu-bind=none",
                        "--mpi=none",
                        "--input=all",
                        "--quiet",
                        "/bin/sh",
                        "-c",
                        script(programs)),
                timeout);
    }

    public static String requireHostName(String host) {
        require(HOST.matcher(host).matches(), "'" + host + "' is not a host name");
        return host;
    }

    private static String script(List<String> programs) {
        StringBuilder script = new StringBuilder();
        for (int i = 0; i < programs.size(); i++) {
            String program = "'" + programs.get(i).replace("'", "'\\''") + "'";
            String exec = "exec " + program + " " + String.join(" ", AGENT_ARGUMENTS);
            script.append(i == programs.size() - 1 ? exec : "test -x " + program + " && " + exec + "; ");
        }
        return script.toString();
    }

    /** Runs a command that leads to an agent, and returns without waiting for it. */
    public static Agent start(String host, List<String> command, Duration timeout) {
        Process process;
        try {
            process = new ProcessBuilder(command).start();
        } catch (IOException e) {
            throw new AgentException(host, AgentException.Kind.LOST, host + " cannot be reached: " + e.getMessage());
        }
        CompletableFuture<String> lastWords = CompletableFuture.supplyAsync(
                () -> lastWords(process), work -> Thread.ofPlatform().daemon().start(work));
        LineChannel channel = new LineChannel(
                process.getInputStream(), process.getOutputStream(), () -> end(process.toHandle()), timeout);
        return new Agent(
                host,
                timeout,
                channel,
                () -> lastWords.completeOnTimeout("", LAST_WORDS_MILLIS, TimeUnit.MILLISECONDS));
    }

    /** The agent ends when its input does. The second signal is for a launcher that is frozen. */
    private static void end(ProcessHandle launcher) {
        launcher.destroy();
        CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS).execute(launcher::destroyForcibly);
    }

    private static String lastWords(Process process) {
        StringBuilder text = new StringBuilder();
        char[] chunk = new char[LAST_WORDS_CHARS];
        try (Reader errors = process.errorReader(StandardCharsets.UTF_8)) {
            for (int length = errors.read(chunk); length >= 0; length = errors.read(chunk)) {
                text.append(chunk, 0, length).delete(0, Math.max(0, text.length() - LAST_WORDS_CHARS));
            }
        } catch (IOException e) {
            text.append(e.getMessage());
        }
        return text.toString().isBlank()
                ? ""
                : "; its launcher said: " + text.toString().strip().replaceAll("\\s+", " ");
    }
}
