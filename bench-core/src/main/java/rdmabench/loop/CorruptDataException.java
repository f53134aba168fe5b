package rdmabench.loop;

import java.util.HexFormat;
import rdmabench.os.RunException;

/** A message that arrived with other bytes than were sent. Queue pairs, messages and offsets count from 0. */
public final class CorruptDataException extends RunException {
    CorruptDataException(int qpIndex, long message, long offset, byte expected, byte actual) {
        super("VALIDATION: FAILED - corrupt data on QP " + qpIndex + ", message " + message + ", offset " + offset
                + ": expected 0x" + HexFormat.of().toHexDigits(expected) + ", got 0x"
                + HexFormat.of().toHexDigits(actual));
    }
}
