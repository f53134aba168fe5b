package rdmabench.inventory;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import rdmabench.model.CounterSnapshot;
import rdmabench.model.PortEvent;
import rdmabench.os.Deadline;
import rdmabench.os.Descriptors;
import rdmabench.os.Resource;
import rdmabench.os.RunException;
import rdmabench.os.Sysfs;
import rdmabench.verbs.AsyncEvent;
import rdmabench.verbs.Device;

/** A port's counters and events. It opens the device for itself, and notes each event's time as it comes. */
public final class PortWatch implements Resource {
    private static final Duration CLOSING_DELAY = Duration.ofMillis(25);
    private static final int MAX_WAITING_EVENTS = 1000;

    private final Sysfs sysfs;
    private final Device device;
    private final String name;
    private final int port;
    private final int descriptor;
    private final List<PortEvent> events = new ArrayList<>();
    private boolean ended;

    private PortWatch(Sysfs sysfs, Device device, int port) {
        this.sysfs = sysfs;
        this.device = device;
        this.name = device.name();
        this.port = port;
        this.descriptor = device.eventDescriptor();
    }

    public static PortWatch open(Sysfs sysfs, String device, int port) {
        PortWatch watch = new PortWatch(sysfs, Device.open(device), port);
        Thread.ofPlatform().name("rdmabench-port-events").daemon().start(() -> {
            while (watch.collect()) {
                Descriptors.awaitReadable(Deadline.after(CLOSING_DELAY), watch.descriptor);
            }
        });
        return watch;
    }

    public CounterSnapshot counters() {
        return CounterReader.read(sysfs, name, port);
    }

    /** The events since the last call, up to a thousand. */
    public synchronized List<PortEvent> takeEvents() {
        collect();
        List<PortEvent> taken = List.copyOf(events);
        events.clear();
        return taken;
    }

    /** Returns whether more can come. */
    private synchronized boolean collect() {
        try {
            while (!ended && Descriptors.awaitReadable(Deadline.after(Duration.ZERO), descriptor)) {
                AsyncEvent.take(device).ifPresent(this::note);
            }
        } catch (RunException e) {
            // The kernel fails the read once the device has been removed.
            note(new AsyncEvent(AsyncEvent.Type.DEVICE_FATAL, 0));
            ended = true;
        }
        return !ended;
    }

    private void note(AsyncEvent event) {
        if ((event.port() == port || event.port() == 0) && events.size() < MAX_WAITING_EVENTS) {
            events.add(new PortEvent(
                    Instant.now(),
                    name,
                    event.port(),
                    PortEvent.Kind.valueOf(event.type().name())));
        }
    }

    @Override
    public synchronized void close() {
        ended = true;
        device.close();
    }
}
