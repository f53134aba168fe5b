package rdmabench.loop;

import rdmabench.os.Jit;
import rdmabench.os.Libc;
import rdmabench.os.RawMemory;
import rdmabench.verbs.DataPath;
import rdmabench.verbs.Rotation;

/** Compares the messages of one queue pair, in order, with the bytes that were meant to arrive. */
public final class Verifier {
    private static final long MEMCMP = Libc.MEMCMP.function().address();

    private final int qpIndex;
    private final int sizeBytes;
    private final Rotation arrived;
    private final Rotation expected;
    private long checked;

    public Verifier(int qpIndex, int sizeBytes, Rotation arrived, Rotation expected) {
        this.qpIndex = qpIndex;
        this.sizeBytes = sizeBytes;
        this.arrived = arrived;
        this.expected = expected;
    }

    void check(int messages) {
        for (int i = 0; i < messages; i++) {
            long actual = arrived.next();
            long wanted = expected.next();
            if (DataPath.call(MEMCMP, actual, wanted, sizeBytes) != 0) {
                throw dataFailure(actual, wanted);
            }
            checked++;
        }
    }

    @Jit.Cold
    private CorruptDataException dataFailure(long actual, long wanted) {
        long offset = Math.max(0, RawMemory.view(actual, sizeBytes).mismatch(RawMemory.view(wanted, sizeBytes)));
        return new CorruptDataException(
                qpIndex,
                checked,
                offset,
                RawMemory.getByteAcquire(wanted + offset),
                RawMemory.getByteAcquire(actual + offset));
    }
}
