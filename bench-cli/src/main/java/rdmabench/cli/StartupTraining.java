package rdmabench.cli;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import rdmabench.control.Token;

/**
 * Runs each kind of test briefly, so that the build can record which classes a command needs in the JVM's start-up
 * cache. It takes {@code perftest} or {@code all}, then the two devices to run between.
 */
public final class StartupTraining {
    private static final List<String> RUNS = List.of(
            "ib_write_bw -a -n 20",
            "ib_write_bw",
            "ib_send_bw -b -n 20 --report_gbit",
            "ib_read_bw -q 2 -n 20",
            "ib_atomic_bw -D 1",
            "ib_write_lat -n 20",
            "ib_send_lat -n 20 -U",
            "ib_read_lat -n 100001");

    private StartupTraining() {}

    public static void main(String[] arguments) throws IOException, InterruptedException, ExecutionException {
        String[] devices = Arrays.copyOfRange(arguments, 1, arguments.length);
        Console console = new Console(new PrintStream(OutputStream.nullOutputStream()), System.err);
        for (String run : RUNS) {
            trainPair(run, devices, console);
        }
        if (arguments[0].equals("all")) {
            trainPair("ib_write_lat -n 20 --json /dev/null", devices, console);
            trainCoordinators(devices, console);
            trainReports(console);
        }
    }

    private static void trainPair(String run, String[] devices, Console console)
            throws IOException, InterruptedException, ExecutionException {
        String common = run + " -p " + freePort() + " -d ";
        FutureTask<Integer> server = new FutureTask<>(
                () -> Main.run(List.of((common + devices[0] + " --bind_source_ip 127.0.0.1").split(" ", -1)), console));
        Thread.ofPlatform().daemon().start(server);
        if (Main.run(List.of((common + devices[1] + " 127.0.0.1").split(" ", -1)), console) != 0 || server.get() != 0) {
            throw new IllegalStateException(run + " failed");
        }
    }

    private static void trainReports(Console console) throws IOException {
        Path run = Files.createTempFile("rdmabench", ".json");
        Main.run(words("doctor --json", run), console);
        for (String command : List.of("report --format html", "report --format csv", "compare " + run)) {
            Main.run(words(command, run), console);
        }
        Files.delete(run);
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    /** The verdicts do not matter. These runs only load classes. */
    private static void trainCoordinators(String[] devices, Console console) throws IOException {
        Path token = Files.writeString(Files.createTempFile("rdmabench", ".token"), Token.randomText());
        String common = " --port " + freePort() + " --token-file";
        Thread server = Thread.ofPlatform()
                .daemon()
                .start(() -> Main.run(words("serve --bind 127.0.0.1 -d " + devices[0] + common, token), console));
        try {
            for (String run : List.of("check --json - 127.0.0.1", "soak --duration 0.5s 127.0.0.1")) {
                if (Main.run(words(run + common, token), console) > ExitStatus.FAILED.code()) {
                    throw new IllegalStateException(run + " could not run");
                }
            }
        } finally {
            server.interrupt();
            Files.delete(token);
        }
    }

    private static List<String> words(String line, Path last) {
        return Stream.concat(Stream.of(line.split(" ", -1)), Stream.of(last.toString()))
                .toList();
    }
}
