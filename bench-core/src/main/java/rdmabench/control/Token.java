package rdmabench.control;

import static rdmabench.spec.InvalidSpecException.require;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import rdmabench.os.CloseStack;
import rdmabench.os.Deadline;
import rdmabench.os.RunException;

/** A shared secret. Each end of a connection proves that it holds it, by HMAC over both ends' random numbers. */
public final class Token {
    private static final String ALGORITHM = "HmacSHA256";
    private static final int NONCE_BYTES = 32;
    private static final int MAC_BYTES = 32;
    private static final int RANDOM_TOKEN_BYTES = 16;
    private static final SecureRandom RANDOM = new SecureRandom();

    /** The client's own random number, then its MAC. */
    static final int PROOF_BYTES = NONCE_BYTES + MAC_BYTES;

    private final SecretKeySpec key;

    public Token(String text) {
        require(!text.isBlank(), "the token is empty");
        // Each byte that could not be decoded became this character, so different tokens would be equal.
        require(text.indexOf('\uFFFD') < 0, "the token is not UTF-8 text");
        key = new SecretKeySpec(text.strip().getBytes(StandardCharsets.UTF_8), ALGORITHM);
    }

    /** 128 random bits in hexadecimal. */
    public static String randomText() {
        return HexFormat.of().formatHex(challenge(), 0, RANDOM_TOKEN_BYTES);
    }

    static byte[] challenge() {
        byte[] nonce = new byte[NONCE_BYTES];
        RANDOM.nextBytes(nonce);
        return nonce;
    }

    /** The server's own proof, or empty if the client's is wrong. */
    Optional<byte[]> acknowledge(byte[] challenge, byte[] proof) {
        byte[] nonce = Arrays.copyOf(proof, NONCE_BYTES);
        return MessageDigest.isEqual(
                        mac("client", challenge, nonce), Arrays.copyOfRange(proof, NONCE_BYTES, PROOF_BYTES))
                ? Optional.of(mac("server", challenge, nonce))
                : Optional.empty();
    }

    /** Connects to a {@link TcpListener} that holds this token, waiting for it to start. The socket is in blocking mode. */
    public SocketChannel connect(InetSocketAddress server, Optional<InetAddress> source, Duration timeout) {
        SocketChannel socket = TcpChannel.dial(server, source, timeout);
        String name = server.getHostString() + ":" + server.getPort();
        try (CloseStack onFailure = new CloseStack()) {
            onFailure.defer(() -> LineChannel.discard(socket));
            socket.socket().setTcpNoDelay(true);
            socket.socket().setSoTimeout(Math.clamp(timeout.toMillis(), 1, Integer.MAX_VALUE));
            prove(socket.socket(), name);
            socket.socket().setSoTimeout(0);
            onFailure.transfer();
            return socket;
        } catch (IOException e) {
            throw new PeerLostException(name
                    + (e instanceof SocketTimeoutException
                            ? " did not answer within " + Deadline.describe(timeout) + ": it is frozen"
                            : " closed the connection: it was stopped")
                    + ", or is not `rdmabench serve`");
        }
    }

    private void prove(Socket socket, String server) throws IOException {
        byte[] challenge = new byte[NONCE_BYTES];
        new DataInputStream(socket.getInputStream()).readFully(challenge);
        byte[] nonce = challenge();
        socket.getOutputStream()
                .write(ByteBuffer.allocate(PROOF_BYTES)
                        .put(nonce)
                        .put(mac("client", challenge, nonce))
                        .array());
        if (!MessageDigest.isEqual(
                mac("server", challenge, nonce), socket.getInputStream().readNBytes(MAC_BYTES))) {
            throw new RunException(server
                    + " did not accept the token; give the one that `rdmabench serve` printed or was started with");
        }
    }

    private byte[] mac(String side, byte[] challenge, byte[] nonce) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(key);
            mac.update(("rdmabench " + side).getBytes(StandardCharsets.UTF_8));
            mac.update(challenge);
            return mac.doFinal(nonce);
        } catch (GeneralSecurityException e) {
            throw new AssertionError("every JDK has " + ALGORITHM, e);
        }
    }
}
