package rdmabench.cli.report;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** One page that needs no other file and no network. */
final class HtmlReport {
    /** The version is the one in this module's pom.xml. */
    private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/dist/";

    private HtmlReport() {}

    static String of(List<SavedRun> runs) {
        return Templates.fill(
                "report.html",
                Map.of(
                        "title",
                        runs.stream()
                                .map(run -> run.name() + ": " + run.document().verdict())
                                .collect(Collectors.joining(", ")),
                        "several",
                        runs.size() > 1,
                        "runs",
                        runs.stream().map(RunView::new).toList(),
                        "charts",
                        new Charts(runs.stream()
                                        .filter(run -> !HeatMap.suits(run.document()))
                                        .toList())
                                .all(),
                        "style",
                        Templates.resource(UPLOT + "uPlot.min.css")
                                + Templates.resource("report.css")
                                + Templates.resource("heat-map.css"),
                        "script",
                        Templates.resource(UPLOT + "uPlot.iife.min.js") + Templates.resource("charts.js")));
    }
}
