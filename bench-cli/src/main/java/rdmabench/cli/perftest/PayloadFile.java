package rdmabench.cli.perftest;

import static rdmabench.spec.InvalidSpecException.require;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import rdmabench.os.Failures;
import rdmabench.os.RunException;
import rdmabench.spec.InvalidSpecException;

/** Reads the 32-bit hexadecimal words of {@code --payload_file_path}, with commas or white space between them. */
final class PayloadFile {
    private static final int MAX_BYTES = 16 << 20;
    private static final int LONGEST_QUOTE = 24;

    private PayloadFile() {}

    static List<Integer> read(Path file) {
        String text;
        try (InputStream input = Files.newInputStream(file)) {
            byte[] bytes = input.readNBytes(MAX_BYTES + 1);
            require(bytes.length <= MAX_BYTES, "--payload_file_path: " + file + " is larger than 16 MiB");
            text = new String(bytes, StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new RunException("--payload_file_path: cannot read " + file + ": " + Failures.causeOf(e), e);
        }
        require(text.indexOf('\0') < 0, "--payload_file_path: " + file + " is not UTF-8 or ASCII text");
        List<Integer> words = new ArrayList<>();
        Matcher word = Pattern.compile("[^,;\\s\\h\"\\uFEFF]+").matcher(text);
        while (word.find()) {
            words.add(parse(word.group(), words.size() + 1, file));
        }
        require(!words.isEmpty(), "--payload_file_path: " + file + " holds no words");
        return words;
    }

    private static int parse(String word, int position, Path file) {
        try {
            return Integer.parseUnsignedInt(word.regionMatches(true, 0, "0x", 0, 2) ? word.substring(2) : word, 16);
        } catch (NumberFormatException e) {
            throw new InvalidSpecException("--payload_file_path: word " + position + " of " + file + " is '"
                    + word.substring(0, Math.min(LONGEST_QUOTE, word.length()))
                    + "', not a 32-bit hexadecimal number such as 0xaabbccdd");
        }
    }
}
