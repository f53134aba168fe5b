package rdmabench.cli.check;

import static rdmabench.spec.InvalidSpecException.require;

import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import rdmabench.control.Token;
import rdmabench.os.RunException;
import rdmabench.os.TextFile;

/** Where the token comes from. It is never an argument, which every user of the host could read. */
final class TokenOption {
    static final String VARIABLE = "RDMABENCH_TOKEN";
    private static final int MAX_CHARS = 4096;

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            description = "Read serve's token (a shared secret) from this file instead of $" + VARIABLE + ".")
    private @Nullable Path file;

    Optional<String> given() {
        return file != null
                ? Optional.of(read(file))
                : Optional.ofNullable(System.getenv(VARIABLE)).filter(text -> !text.isBlank());
    }

    Token required() {
        return new Token(given().orElseThrow(() -> new RunException("there is no token: set " + VARIABLE
                + " to the one that `rdmabench serve` printed, or give --token-file or --ssh")));
    }

    private static String read(Path file) {
        String text = TextFile.read(file, 1).strip();
        require(text.length() <= MAX_CHARS, "the token in " + file + " is longer than " + MAX_CHARS + " characters");
        require(text.matches("[^\\p{Cntrl}\uFFFD]+"), file + " must hold a token: one line of UTF-8 text");
        return text;
    }
}
