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
    private static final int ERROR_TAIL_CHARS = 400;
    private static final long ERROR_TAIL_MILLIS = 300;

    private Launcher() {}

    /**
     * Logs in with keys, as a prompt could not be answered.
     *
     * @param ssh the client and its options
     * @param programs the paths at which to look for rdmabench on the far host. The last one is run without a check
     */
    public static Agent ssh(String host, List<String> ssh, List<String> programs, Duration timeout) {
        // setsid keeps Ctrl-C from killing ssh, so that the last counters can still be read.
        List<String> command = new ArrayList<>(List.of("setsid"));
        command.addAll(ssh);
        command.addAll(List.of("-T", "-o", "BatchMode=yes", "--", requireHostName(host), script(programs)));
        return start(host, command, timeout);
    }

    /** Starts a job step that may use all of the allocation's CPUs on the host. Other steps may use them too. */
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
        CompletableFuture<String> errorTail = CompletableFuture.supplyAsync(
                () -> errorTail(process), work -> Thread.ofPlatform().daemon().start(work));
        LineChannel channel = new LineChannel(
                process.getInputStream(), process.getOutputStream(), () -> end(process.toHandle()), timeout);
        return new Agent(
                host,
                timeout,
                channel,
                () -> errorTail.completeOnTimeout("", ERROR_TAIL_MILLIS, TimeUnit.MILLISECONDS));
    }

    /** Stops ssh or srun, which closes the agent's input and so ends the agent. SIGKILL follows in case it is frozen. */
    private static void end(ProcessHandle launcher) {
        launcher.destroy();
        CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS).execute(launcher::destroyForcibly);
    }

    private static String errorTail(Process process) {
        StringBuilder text = new StringBuilder();
        char[] chunk = new char[ERROR_TAIL_CHARS];
        try (Reader errors = process.errorReader(StandardCharsets.UTF_8)) {
            for (int length = errors.read(chunk); length >= 0; length = errors.read(chunk)) {
                text.append(chunk, 0, length).delete(0, Math.max(0, text.length() - ERROR_TAIL_CHARS));
            }
        } catch (IOException e) {
            text.append(e.getMessage());
        }
        return text.toString().isBlank()
                ? ""
                : "; its launcher said:  " + text.toString().strip().replaceAll("\\s+", " ");
    }
}
