package rdmabench.loop;

import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;

/** Runs a measured loop. Under JDK Flight Recorder the run is an event, which shows whether the JVM disturbed it. */
public final class MeasuredWindow {
    private MeasuredWindow() {}

    public static void run(Loop loop) {
        if (FlightRecorder.isInitialized()) {
            WindowEvent.around(loop);
        } else {
            loop.run();
        }
    }

    /** An event class cannot be in the start-up cache, so it is loaded only for a recording. */
    @Name("rdmabench.MeasuredWindow")
    @Label("Measured Window")
    @Description("One thread's loop, from its first message to its last")
    @StackTrace(false)
    private static final class WindowEvent extends Event {
        static void around(Loop loop) {
            WindowEvent event = new WindowEvent();
            event.begin();
            loop.run();
            event.end();
            event.commit();
        }
    }
}
