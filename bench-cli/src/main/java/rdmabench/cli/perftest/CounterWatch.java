package rdmabench.cli.perftest;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import rdmabench.cli.Console;
import rdmabench.os.RunException;
import rdmabench.os.Sysfs;

/** The growth of the counters that {@code --report-counters} names. */
final class CounterWatch {
    private final Sysfs sysfs;
    private final String folder;
    private final Map<String, Long> latest = new LinkedHashMap<>();

    CounterWatch(Sysfs sysfs, String device, int port, List<String> names) {
        this.sysfs = sysfs;
        this.folder = Sysfs.portPath(device, port);
        for (String name : names) {
            latest.put(name, read(name));
        }
    }

    /** The lines that follow a row, for the growth since the last one. */
    List<String> growth() {
        List<String> lines = new ArrayList<>();
        for (Map.Entry<String, Long> counter : latest.entrySet()) {
            long now = read(counter.getKey());
            lines.add("\t" + Console.printable(counter.getKey()) + "=" + (now - counter.setValue(now)));
        }
        if (!lines.isEmpty()) {
            lines.add("");
        }
        return lines;
    }

    private long read(String name) {
        return sysfs.readLong(folder + "/" + name)
                .orElseThrow(() -> new RunException(
                        "--report-counters: /" + folder + "/" + name + " is not a counter that can be read"));
    }
}
