package rdmabench.agent.protocol;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.Optional;
import rdmabench.document.Json;
import rdmabench.os.RunException;
import rdmabench.spec.MemorySpec;
import rdmabench.spec.RunLength;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** The agent protocol on a {@code LineChannel}: one JSON object a line. An answer repeats its command's number. */
public final class Protocol {
    public static final int VERSION = 2;

    private static final JsonMapper MAPPER = Json.MAPPER
            .rebuild()
            .addMixIn(Command.class, Tagged.class)
            .addMixIn(Answer.class, Tagged.class)
            .addMixIn(RunLength.class, Tagged.class)
            .addMixIn(MemorySpec.Location.class, Tagged.class)
            .build();

    /** Writes each subtype of a sealed type with its simple name in a {@code type} member. */
    @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
    private interface Tagged {}

    public record Request(long number, Command command) {}

    public record Reply(long number, Answer answer) {}

    private Protocol() {}

    public static String write(Record message) {
        return MAPPER.writeValueAsString(message);
    }

    /** Throws a {@link RunException} if the line is not such a message. */
    public static <T extends Record> T read(String line, Class<T> type) {
        try {
            return Optional.ofNullable(MAPPER.readValue(line, type))
                    .orElseThrow(() -> new RunException("a message is null"));
        } catch (JacksonException e) {
            throw new RunException("a message cannot be read; both hosts need the same release of rdmabench", e);
        }
    }
}
