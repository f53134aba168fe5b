package rdmabench.cli.report;

import static java.util.Objects.requireNonNull;

import com.samskivert.mustache.Escapers;
import com.samskivert.mustache.Mustache;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import rdmabench.cli.Console;

/** Fills the HTML and XML templates. Every value is escaped, and loses the characters that XML cannot hold. */
final class Templates {
    private Templates() {}

    static String fill(String name, Object values) {
        return Mustache.compiler()
                .emptyStringIsFalse(true)
                .withLoader(part -> new StringReader(resource(part)))
                .withEscaper(text -> Escapers.HTML.escape(
                        Console.printable(text).replace('\uFFFE', '?').replace('\uFFFF', '?')))
                .compile(resource(name))
                .execute(values);
    }

    static String resource(String name) {
        try (InputStream in = requireNonNull(Templates.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
