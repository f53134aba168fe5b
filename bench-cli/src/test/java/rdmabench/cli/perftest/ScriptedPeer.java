package rdmabench.cli.perftest;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Ports;
import rdmabench.cli.rig.Rig;
import rdmabench.cli.rig.Running;
import rdmabench.verbs.CompletionQueue;
import rdmabench.verbs.Device;
import rdmabench.verbs.QueuePair;
import rdmabench.verbs.QueuePairConfig;

/**
 * Plays the sending end of C perftest's {@code ib_write_bw} from a list of messages, against our passive end. It moves
 * no data, and shares no protocol code with the product.
 */
final class ScriptedPeer implements AutoCloseable {
    static final int NO_NEGOTIATION = 0;
    private static final int PATIENCE_MILLIS = 30_000;

    /** The ideal NIC connects only to a queue pair that exists. This one stays until the JVM ends. */
    private static final int QP_NUMBER = idleQueuePair().number();

    final Running ours;
    private final Socket socket;
    private final boolean isClient;

    private ScriptedPeer(Running ours, Socket socket, boolean isClient) throws IOException {
        this.ours = ours;
        this.socket = socket;
        this.isClient = isClient;
        socket.setSoTimeout(PATIENCE_MILLIS);
        socket.setTcpNoDelay(true);
    }

    /** As a server it has {@code --reversed}, so that our end stays passive. */
    static ScriptedPeer meet(boolean isClient, String ourOptions) throws IOException {
        Launch launch = Launch.inProcess("ib_write_bw " + ourOptions);
        int port = Ports.next();
        if (isClient) {
            Running server = Rig.IDEAL.startServer(launch, port);
            return new ScriptedPeer(server, new Socket(InetAddress.getLoopbackAddress(), port), true);
        }
        try (ServerSocket listener = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            listener.setSoTimeout(PATIENCE_MILLIS);
            Running client = Rig.IDEAL.startClient(launch.with("--reversed"), port);
            return new ScriptedPeer(client, listener.accept(), false);
        }
    }

    /** A whole session that reports 5000 messages at 1000 MiB/s. */
    static List<byte[]> script(String version, int negotiationBytes) {
        List<byte[]> script = new ArrayList<>(List.of(
                Arrays.copyOf(ascii(version), 16),
                ByteBuffer.allocate(4).putInt(4096).array(),
                ByteBuffer.allocate(4).putInt(64).array(),
                ascii("5\0")));
        if (negotiationBytes != NO_NEGOTIATION) {
            script.add(ByteBuffer.allocate(negotiationBytes)
                    .putInt(8, 2)
                    .putInt(12, 1)
                    .putInt(24, 1)
                    .putLong(32, 65_536)
                    .putLong(40, 5000)
                    .putInt(52, 1)
                    .putInt(56, 5)
                    .order(ByteOrder.nativeOrder())
                    .putInt(224, 16)
                    .array());
        }
        String key = "0001:0001:%06x:abcdef:000002a5:00007f0000001000:00000000\0".formatted(QP_NUMBER);
        Stream.generate(() -> ascii(key)).limit(4).forEach(script::add);
        LongStream.of(65_536, 5000)
                .forEach(count ->
                        script.add(ByteBuffer.allocate(8).putLong(count).array()));
        DoubleStream.of(1100, 1000, 0.016)
                .forEach(rate ->
                        script.add(ByteBuffer.allocate(8).putDouble(rate).array()));
        script.add(ascii(key));
        return script;
    }

    private static QueuePair idleQueuePair() {
        Device device = Device.open(Rig.IDEAL.clientDevice);
        CompletionQueue completions = device.createCompletionQueue(1);
        return device.allocateProtectionDomain().createQueuePair(QueuePairConfig.reliable(completions, completions, 1));
    }

    static byte[] ascii(String text) {
        return text.getBytes(StandardCharsets.US_ASCII);
    }

    /** Returns our end's messages, up to the one before which it hung up. */
    List<byte[]> play(List<byte[]> script) throws IOException {
        List<byte[]> heard = new ArrayList<>();
        try {
            for (byte[] message : script) {
                if (isClient) {
                    send(message);
                }
                byte[] answer = socket.getInputStream().readNBytes(message.length);
                if (answer.length < message.length) {
                    break;
                }
                heard.add(answer);
                if (!isClient) {
                    send(message);
                }
            }
            return heard;
        } catch (SocketException reset) {
            return heard;
        }
    }

    void send(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
    }

    /** Fails if our end resets the connection. */
    byte[] readToTheEnd() throws IOException {
        return socket.getInputStream().readAllBytes();
    }

    void hangUp() throws IOException {
        socket.close();
    }

    @Override
    public void close() throws IOException {
        hangUp();
        ours.close();
    }
}
