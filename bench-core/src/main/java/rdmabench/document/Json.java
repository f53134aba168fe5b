package rdmabench.document;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import rdmabench.model.Finding;
import rdmabench.model.LinkResult;
import rdmabench.model.Measurement;
import rdmabench.model.RunDocument;
import rdmabench.os.Failures;
import rdmabench.os.RunException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.databind.EnumNamingStrategies;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Records as JSON.  */
public final class Json {
    /**
     * Writes a record's components and nothing else, an empty optional as null, and an enum in lower case. On reading,
     * it skips unknown members, takes a missing optional, list or map as empty, and lets no other null in.
     */
    public static final JsonMapper MAPPER = mapper();

    private static final String VERSION = "schemaVersion";

    private Json() {}

    private static JsonMapper mapper() {
        JsonMapper.Builder builder = JsonMapper.builder()
                .enable(MapperFeature.INFER_RECORD_GETTERS_FROM_COMPONENTS_ONLY)
                .disable(EnumFeature.WRITE_ENUMS_USING_TO_STRING, EnumFeature.READ_ENUMS_USING_TO_STRING)
                .enable(EnumFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
                .addMixIn(Measurement.class, VariantWriter.Appended.class)
                .withConfigOverride(
                        Finding.class,
                        override -> override.setIgnorals(JsonIgnoreProperties.Value.forIgnoredProperties("hints")))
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

    public static RunDocument read(String text) {
        return read(new StringReader(text));
    }

    /**
     * Reads a document of this release or an earlier one.
     *
     * @throws RunException with the cause, if the text is not such a document
     */
    public static RunDocument read(Reader text) {
        ObjectNode root = MAPPER.createObjectNode();
        List<LinkResult> links = new ArrayList<>();
        try (JsonParser parser = MAPPER.createParser(text)) {
            parser.nextToken();
            for (String name = parser.nextName(); name != null; name = parser.nextName()) {
                if (parser.nextToken() == JsonToken.START_ARRAY && name.equals("links")) {
                    readLinks(parser, links);
                } else {
                    root.set(name, parser.readValueAsTree());
                }
                if (name.equals(VERSION)) {
                    requireKnownVersion(root);
                }
            }
            requireKnownVersion(root);
            if (parser.nextToken() != null) {
                throw new RunException("it holds more than one JSON value; give each run a file of its own");
            }
            Migration.ofRoot(root);
            return MAPPER.treeToValue(root, RunDocument.class).withLinks(links);
        } catch (JacksonException e) {
            throw new RunException(describe("", e), e);
        }
    }

    /** One link at a time, because a tree of a large fabric's links would take several times the file's size. */
    private static void readLinks(JsonParser parser, List<LinkResult> links) {
        Map<Object, Object> seen = new HashMap<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            String place = ".links[" + links.size() + "]";
            if (!(parser.readValueAsTree() instanceof ObjectNode link)) {
                throw new RunException(invalid(place));
            }
            try {
                Migration.ofLink(link);
                links.add(compact(MAPPER.treeToValue(link, LinkResult.class), seen));
            } catch (JacksonException e) {
                throw new RunException(describe(place, e), e);
            }
        }
    }

    /** A fabric repeats each port and its settings in many links. They are held once. */
    private static LinkResult compact(LinkResult link, Map<Object, Object> seen) {
        return new LinkResult(
                shared(link.a(), seen),
                shared(link.b(), seen),
                shared(link.rail(), seen),
                shared(link.settings(), seen),
                shared(link.ceiling(), seen),
                link.bitErrorRate(),
                link.endurance(),
                link.measurements(),
                link.failures());
    }

    @SuppressWarnings("unchecked") // An equal value has the same type.
    private static <T> T shared(T value, Map<Object, Object> seen) {
        return (T) seen.computeIfAbsent(value, _ -> value);
    }

    private static void requireKnownVersion(JsonNode root) {
        JsonNode version = root.path(VERSION);
        if (!version.isInt() || version.intValue() < 1) {
            throw new RunException("it is JSON, but not a result document: it has no schemaVersion");
        }
        if (version.intValue() > RunDocument.SCHEMA_VERSION) {
            throw new RunException("it has schema version " + version + ", and this release reads up to "
                    + RunDocument.SCHEMA_VERSION + "; use a newer rdmabench");
        }
    }

    private static String invalid(String place) {
        return "it is not a valid result document: " + place + " is missing or has a wrong value";
    }

    private static String describe(String parent, JacksonException e) {
        if (e.getCause() instanceof IOException cause && e instanceof JacksonIOException) {
            return Failures.causeOf(cause);
        }
        if (e instanceof StreamReadException) {
            return "its JSON is damaged or cut short"
                    + (e.getLocation() == null
                            ? ""
                            : " at line " + e.getLocation().getLineNr());
        }
        String place = parent
                + e.getPath().stream()
                        .map(step -> step.getPropertyName() == null
                                ? "[" + step.getIndex() + "]"
                                : "." + step.getPropertyName())
                        .collect(Collectors.joining());
        return place.isEmpty() ? "it is not a valid result document: " + e.getOriginalMessage() : invalid(place);
    }
}
