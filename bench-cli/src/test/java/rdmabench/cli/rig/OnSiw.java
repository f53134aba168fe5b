package rdmabench.cli.rig;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Runs a test class in the VM, with the iWARP devices siw0 and siw1 added. These classes run last. RDMA CM holds the
 * devices open until this JVM ends, so they cannot be removed for other tests.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Tag("rxe")
@Order(Integer.MAX_VALUE)
@ExtendWith(OnSiw.AddDevices.class)
public @interface OnSiw {
    final class AddDevices implements BeforeAllCallback {
        @Override
        public void beforeAll(ExtensionContext context) {
            Launch.shell("add-siw").run().assertSucceeded();
        }
    }
}
