package rdmabench.cli.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;

/** How a command ended. */
public record Outcome(String command, int status, String out, String err) {
    public Outcome assertSucceeded() {
        assertThat(status).as("the status of %s", this).isZero();
        return this;
    }

    /** A failure must name its cause, and show no stack trace. */
    public Outcome assertFailed(int expectedStatus, String... causes) {
        assertThat(status).as("the status of %s", this).isEqualTo(expectedStatus);
        assertThat(err).as(command).contains(causes).doesNotContain("\tat ");
        return this;
    }

    /** The figures of each row of a perftest table. */
    public List<double[]> rows() {
        return out.lines()
                .filter(line -> line.matches(" \\d+\\s+\\d+(\\s+[\\d.]+){2,}\\s*"))
                .map(line -> Stream.of(line.strip().split("\\s+"))
                        .mapToDouble(Double::parseDouble)
                        .toArray())
                .toList();
    }

    public double[] onlyRow() {
        assertThat(rows()).as("the rows of %s", this).hasSize(1);
        return rows().getFirst();
    }

    @Override
    public String toString() {
        return command + "\n" + out + err;
    }
}
