package rdmabench.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.ValueLayout;
import java.util.Locale;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import rdmabench.bindings.libc.libc_h;
import rdmabench.bindings.rdma.rdma_h;
import rdmabench.os.Libc;
import rdmabench.os.NativeFunction;

/** One downcall handle serves every function, so only this test ties their tables to the C declarations. */
class SignatureTest {
    @ParameterizedTest
    @EnumSource
    void verb(Verb verb) throws ReflectiveOperationException {
        assertMatches(rdma_h.class, verb, verb.arity());
    }

    @ParameterizedTest
    @EnumSource
    void libc(Libc function) throws ReflectiveOperationException {
        assertMatches(libc_h.class, function, function.arity());
    }

    private static void assertMatches(Class<?> header, Enum<?> function, int arity)
            throws ReflectiveOperationException {
        FunctionDescriptor declared =
                (FunctionDescriptor) header.getMethod(function.name().toLowerCase(Locale.ROOT) + "$descriptor")
                        .invoke(null);
        assertThat(declared.argumentLayouts())
                .hasSize(arity)
                .hasSizeLessThanOrEqualTo(NativeFunction.MAX_ARGUMENTS)
                .allMatch(SignatureTest::travelsInAnIntegerRegister);
        assertThat(declared.returnLayout().stream()).allMatch(SignatureTest::travelsInAnIntegerRegister);
    }

    private static boolean travelsInAnIntegerRegister(MemoryLayout layout) {
        return layout instanceof ValueLayout value && value.carrier() != double.class && value.carrier() != float.class;
    }
}
