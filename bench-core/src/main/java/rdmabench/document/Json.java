package rdmabench.document;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import rdmabench.model.RunDocument;
import rdmabench.os.RunException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.databind.EnumNamingStrategies;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.json.JsonMapper;

/** Records as JSON. Only this class loads Jackson. */
public final class Json {
    /**
     * Writes a record's components and nothing else, an empty optional as null, and an enum in lower case. On reading,
     * it skips unknown members, takes a missing optional, list or map as empty, and lets no other null in.
     */
    public static final JsonMapper MAPPER = mapper();

    private Json() {}

    private static JsonMapper mapper() {
        JsonMapper.Builder builder = JsonMapper.builder()
                .enable(MapperFeature.INFER_RECORD_GETTERS_FROM_COMPONENTS_ONLY)
                .disable(EnumFeature.WRITE_ENUMS_USING_TO_STRING, EnumFeature.READ_ENUMS_USING_TO_STRING)
                .enable(EnumFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
                .enumNamingStrategy(EnumNamingStrategies.SNAKE_CASE)
                .changeDefaultNullHandling(_ -> JsonSetter.Value.construct(Nulls.FAIL, Nulls.FAIL));
        for (Class<?> type : List.of(
                Optional.class, OptionalInt.class, OptionalLong.class, OptionalDouble.class, List.class, Map.class)) {
            builder.withConfigOverride(
                    type, override -> override.setNullHandling(JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY)));
        }
        return builder.build();
    }

    public static String write(RunDocument document) {
        return MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(document) + "\n";
    }

    /** Throws a {@link RunException} with the cause, if the text is not a document that this release can read */
    public static RunDocument read(String text) {
        try {
            JsonNode tree = MAPPER.readTree(text);
            JsonNode version = tree.path("schemaVersion");
            if (!version.isInt() || version.intValue() < 1) {
                throw new RunException(
                        tree.has("test_info")
                                ? "it is from --out_json, which records no unit; use --json, or the saved text output"
                                : "it is JSON, but not a result document: it has no schemaVersion");
            }
            if (version.intValue() > RunDocument.SCHEMA_VERSION) {
                throw new RunException("it has schema version " + version + ", and this release reads up to "
                        + RunDocument.SCHEMA_VERSION + "; use a newer rdmabench");
            }
            return MAPPER.treeToValue(tree, RunDocument.class);
        } catch (JacksonException e) {
            throw new RunException(describe(e), e);
        }
    }

    private static String describe(JacksonException e) {
        if (e instanceof StreamReadException) {
            return "its JSON is damaged or cut short"
                    + (e.getLocation() == null
                            ? ""
                            : " at line " + e.getLocation().getLineNr());
        }
        String place = e.getPath().stream()
                .map(step ->
                        step.getPropertyName() == null ? "[" + step.getIndex() + "]" : "." + step.getPropertyName())
                .collect(Collectors.joining());
        return "it is not a valid result document: "
                + (place.isEmpty() ? e.getOriginalMessage() : place + " is missing or has a wrong value");
    }
}
