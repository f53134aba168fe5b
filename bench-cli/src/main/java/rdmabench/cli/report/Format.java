package rdmabench.cli.report;

import java.util.List;
import java.util.Locale;

/** The forms of a report. */
public enum Format {
    TEXT,
    HTML,
    JUNIT,
    CSV;

    static Format ofFile(String name) {
        return switch (name.substring(name.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT)) {
            case "html", "htm" -> HTML;
            case "xml" -> JUNIT;
            case "csv" -> CSV;
            default -> TEXT;
        };
    }

    public String render(List<SavedRun> runs) {
        return switch (this) {
            case TEXT -> TextReport.of(runs);
            case HTML -> HtmlReport.of(runs);
            case JUNIT -> JunitReport.of(runs);
            case CSV -> CsvReport.of(runs);
        };
    }
}
