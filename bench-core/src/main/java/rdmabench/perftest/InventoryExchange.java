package rdmabench.perftest;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import rdmabench.control.ControlChannel;

/** Two rdmabench ends swap their inventories, but only if each offers its own. */
final class InventoryExchange {
    private static final int MAX_BYTES = 1 << 20;
    private static final int PIECE_BYTES = ControlChannel.MAX_MESSAGE_BYTES;

    private InventoryExchange() {}

    static void exchange(Conversation conversation, String port, SessionListener listener) {
        byte[] own = listener.introduction(port).getBytes(StandardCharsets.UTF_8);
        int theirLength = conversation.exchangeInt(own.length);
        int longer = Math.max(own.length, theirLength);
        if (Math.min(own.length, theirLength) <= 0 || longer > MAX_BYTES) {
            return;
        }
        byte[] padded = Arrays.copyOf(own, longer + PIECE_BYTES);
        ByteBuffer theirs = ByteBuffer.allocate(padded.length);
        for (int at = 0; at < longer; at += PIECE_BYTES) {
            theirs.put(conversation.exchange(Arrays.copyOfRange(padded, at, at + PIECE_BYTES)));
        }
        listener.introduced(new String(theirs.array(), 0, theirLength, StandardCharsets.UTF_8));
    }
}
