package rdmabench.agent.protocol;

import static rdmabench.spec.InvalidSpecException.require;

import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import rdmabench.endpoint.QpAddress;
import rdmabench.perftest.BinaryKey;

/** The addresses of a test's QPs as one hexadecimal string. A coordinator only forwards them, so it need not parse them. */
public final class Addresses {
    public static final String NONE = "";

    private Addresses() {}

    public static String encode(List<QpAddress> addresses) {
        return addresses.stream()
                .map(address -> HexFormat.of().formatHex(BinaryKey.encode(address, false)))
                .collect(Collectors.joining());
    }

    public static List<QpAddress> decode(String word, int count) {
        int digits = 2 * BinaryKey.SHORT_BYTES;
        require(
                word.length() == count * digits && word.chars().allMatch(HexFormat::isHexDigit),
                "the test needs one address for each queue pair");
        return IntStream.range(0, count)
                .mapToObj(i -> BinaryKey.decode(HexFormat.of().parseHex(word, i * digits, (i + 1) * digits)))
                .toList();
    }
}
