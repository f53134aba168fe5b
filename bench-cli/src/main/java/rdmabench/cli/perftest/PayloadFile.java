package rdmabench.cli.perftest;

import static rdmabench.spec.InvalidSpecException.require;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import rdmabench.os.TextFile;
import rdmabench.spec.InvalidSpecException;

/** Reads the 32-bit hexadecimal words of {@code --payload_file_path}, with commas or white space between them. */
final class PayloadFile {
    private static final int MAX_MEBIBYTES = 16;
    private static final int LONGEST_QUOTE = 24;

    private PayloadFile() {}

    static List<Integer> read(Path file) {
        String text = TextFile.read(file, MAX_MEBIBYTES);
        List<Integer> words = new ArrayList<>();
        Matcher word = Pattern.compile("[^,;\\s\\h\"]+").matcher(text);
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
