package rdmabench.document;

import java.util.Map;
import java.util.Optional;
import rdmabench.model.Flow;
import rdmabench.model.LinkResult;
import rdmabench.model.Measurement;
import rdmabench.model.RunDocument;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Adds the typed members to a document of release 0.1.0, which held the same facts as words. */
final class Migration {
    private static final String HOST_CHECK = "host ";
    private static final Map<Flow, String> FAILURE_SETTINGS =
            Map.of(Flow.A_TO_B, "failure out", Flow.B_TO_A, "failure back");

    private Migration() {}

    static void ofRoot(ObjectNode root) {
        if (root.has("kind")) {
            return;
        }
        root.set(
                "kind",
                Json.MAPPER.valueToTree(
                        RunDocument.Kind.ofCommand(root.at("/run/command/0").asString(""))));
        for (JsonNode check : root.path("checks")) {
            String name = check.path("name").asString("");
            if (name.startsWith(HOST_CHECK) && check instanceof ObjectNode object) {
                object.put("host", name.substring(HOST_CHECK.length()));
            }
        }
    }

    static void ofLink(ObjectNode link) {
        if (!link.has("failures") && link.path("settings") instanceof ObjectNode settings) {
            link.set("rail", settings.remove("rail"));
            for (Flow flow : Flow.values()) {
                Optional.ofNullable(FAILURE_SETTINGS.get(flow))
                        .map(settings::remove)
                        .ifPresent(code -> link.withArrayProperty("failures")
                                .add(Json.MAPPER.<JsonNode>valueToTree(
                                        new LinkResult.Failure(flow, code.asString("")))));
            }
        }
        for (JsonNode measurement : link.path("measurements")) {
            if (!measurement.has("purpose") && measurement instanceof ObjectNode object) {
                ofMeasurement(object);
            }
        }
    }

    private static void ofMeasurement(ObjectNode measurement) {
        measurement.put("purpose", "first_try").put("memory", "host");
        if (!measurement.path("variant").isString()) {
            return;
        }
        Optional<String> variant = Optional.of(measurement.path("variant").stringValue());
        for (Measurement.Memory memory : Measurement.Memory.values()) {
            for (Measurement.Purpose purpose : Measurement.Purpose.values()) {
                if (Variants.of(memory, purpose).equals(variant)) {
                    measurement.set("purpose", Json.MAPPER.valueToTree(purpose));
                    measurement.set("memory", Json.MAPPER.valueToTree(memory));
                }
            }
        }
    }
}
