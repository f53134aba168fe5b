package rdmabench.cli.check;

import static rdmabench.spec.InvalidSpecException.require;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import rdmabench.control.Token;
import rdmabench.os.Failures;
import rdmabench.os.RunException;

/** Where the token comes from. It is never an argument, which every user of the host could read. */
public final class TokenOption {
    static final String VARIABLE = "RDMABENCH_TOKEN";
    private static final int MAX_BYTES = 4096;

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            description = "Read the token from this file in place of $" + VARIABLE + ".")
    private @Nullable Path file;

    Optional<String> given() {
        return file != null
                ? Optional.of(read(file))
                : Optional.ofNullable(System.getenv(VARIABLE)).filter(text -> !text.isBlank());
    }

    public Token required() {
        return new Token(given().orElseThrow(() -> new RunException("there is no token: set " + VARIABLE
                + " to the one that `rdmabench serve` printed, or give --token-file or --ssh")));
    }

    private static String read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            String text = new String(bytes, StandardCharsets.UTF_8)
                    .replace("\uFEFF", "")
                    .strip();
            require(bytes.length <= MAX_BYTES, "the token in " + file + " is longer than " + MAX_BYTES + " bytes");
            require(text.matches("[^\\p{Cntrl}\uFFFD]+"), file + " must hold a token: one line of UTF-8 text");
            return text;
        } catch (IOException e) {
            throw new RunException("cannot read the token from " + file + ": " + Failures.causeOf(e), e);
        }
    }
}
