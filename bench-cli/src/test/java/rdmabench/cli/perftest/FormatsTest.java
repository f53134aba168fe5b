package rdmabench.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Locale;
import java.util.OptionalInt;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rdmabench.perftest.RateUnit;
import rdmabench.perftest.Report;

/** Figures print as C prints them, in a locale with other digits and separators too. */
class FormatsTest {
    private final Locale usual = Locale.getDefault();

    @BeforeEach
    void leaveTheUsualLocale() {
        Locale.setDefault(Locale.forLanguageTag("ar-EG"));
    }

    @AfterEach
    void restoreTheLocale() {
        Locale.setDefault(usual);
    }

    @Test
    void bandwidthRows() {
        Report report = new Report(65_536, 200, 915.2, 737.92, 0);

        assertThat(new BandwidthTable(RateUnit.MEBIBYTES, false, OptionalInt.empty())
                        .row(report, ReportOptions.Output.FULL)
                        .text())
                .isEqualTo(" 65536      200              57.20              46.12  \t\t     0.000738");
        assertThat(new BandwidthTable(RateUnit.GIGABITS, false, OptionalInt.empty())
                        .row(new Report(2, 5, 2000, 1000, 0), ReportOptions.Output.FULL)
                        .text())
                .isEqualTo(" 2          5           0.000032            0.000016            0.001000");
    }

    @ParameterizedTest
    @CsvSource({"0, 4, 0000", "29, 6, 0x001d", "4428778, 6, 0x4393ea", "1849, 8, 0x000739"})
    void addresses(long value, int width, String text) {
        assertThat(Formats.hex(value, width)).isEqualTo(text);
    }

    @ParameterizedTest
    @CsvSource({"2.5, 2.5", "100, 100", "1.23456789, 1.23457", "1234567, 1.23457e+06", "0.00001, 1e-05", "0, 0"})
    void samples(double value, String text) {
        assertThat(Formats.shortest(value)).isEqualTo(text);
    }
}
