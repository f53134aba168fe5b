package rdmabench.cli.log;

import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjIntConsumer;
import java.util.regex.Pattern;

/** Splits a log into lines of words. It avoids regular expressions, because a log can have millions of lines. */
final class Words {
    /** No line of perftest's is longer. The rest of a longer line is dropped, so that memory stays bounded. */
    private static final int LONGEST_LINE = 1000;

    private static final int MOST_DIGITS = 18;
    private static final Pattern COLOUR = Pattern.compile("\\e\\[[\\d;?]*[A-Za-z]");

    /** {@code mpirun --tag-output} puts no space after its tag. */
    private static final Pattern MPI_STREAM = Pattern.compile("<std(?:out|err)>:");

    private Words() {}

    /** A line ends at LF, CR or both. Each line comes with its number, from 1. Blank lines are skipped. */
    static void forEachLine(Reader text, ObjIntConsumer<List<String>> action) throws IOException {
        char[] buffer = new char[1 << 16];
        char[] line = new char[LONGEST_LINE];
        int length = 0;
        int number = 1;
        char previous = 0;
        for (int count = text.read(buffer); count >= 0; count = text.read(buffer)) {
            for (int i = 0; i < count; i++) {
                char character = buffer[i];
                if (character == '\r' || (character == '\n' && previous != '\r')) {
                    accept(new String(line, 0, length), number++, action);
                    length = 0;
                } else if (character != '\n' && length < LONGEST_LINE) {
                    line[length++] = character;
                }
                previous = character;
            }
        }
        accept(new String(line, 0, length), number, action);
    }

    private static void accept(String line, int number, ObjIntConsumer<List<String>> action) {
        String plain = line.indexOf('\033') < 0 ? line : COLOUR.matcher(line).replaceAll("");
        List<String> words =
                of(plain.indexOf('<') < 0 ? plain : MPI_STREAM.matcher(plain).replaceFirst(": "));
        if (!words.isEmpty()) {
            action.accept(words, number);
        }
    }

    static List<String> of(String line) {
        List<String> words = new ArrayList<>();
        int start = 0;
        for (int i = 0; i <= line.length(); i++) {
            if (i == line.length() || isBlank(line.charAt(i))) {
                if (i > start) {
                    words.add(line.substring(start, i));
                }
                start = i + 1;
            }
        }
        return words;
    }

    /** Text from a web page has no-break spaces, and joined files have byte order marks. */
    private static boolean isBlank(char character) {
        return character <= ' ' || (character > '~' && (Character.isSpaceChar(character) || character == '\uFEFF'));
    }

    /** The value of digits with an optional decimal point, or NaN for any other text. */
    static double number(String word) {
        if (word.isEmpty() || word.length() > MOST_DIGITS) {
            return Double.NaN;
        }
        int point = word.indexOf('.');
        long digits = 0;
        double scale = 1;
        for (int i = 0; i < word.length(); i++) {
            char character = word.charAt(i);
            if (character >= '0' && character <= '9') {
                digits = digits * 10 + (character - '0');
                scale *= point >= 0 && i > point ? 10 : 1;
            } else if (i != point || i == word.length() - 1) {
                return Double.NaN;
            }
        }
        return digits / scale;
    }
}
