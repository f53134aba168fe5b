package rdmabench.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.foreign.GroupLayout;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.StructLayout;
import java.lang.foreign.UnionLayout;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Has the C compiler confirm each size, offset and constant of the bindings. This machine's headers may be older than
 * those that the bindings were made from, which also shows that the bindings suit an older library.
 */
class LayoutTest {
    private static final Path ROOT =
            Path.of(System.getProperty("rdmabench.root", "..")).toAbsolutePath();
    private static final Pattern ERROR = Pattern.compile("claims\\.c:(\\d+):\\d+: error: (.*)");
    private static final String NOT_IN_THESE_HEADERS =
            ".*(no member named|undeclared|undefined type|incomplete type).*";

    private final List<Claim> claims = new ArrayList<>();

    @TempDir
    Path folder;

    /** {@code mayGrow} marks a claim that is false for a struct that has since gained fields. */
    private record Claim(String subject, String expression, boolean mayGrow) {}

    @Test
    void theBindingsAgreeWithTheCompiler() throws Exception {
        claimPackage("rdma");
        claimPackage("libc");
        Map<Claim, String> errors = compile();
        Set<String> newer = errors.keySet().stream()
                .filter(claim -> errors.get(claim).matches(NOT_IN_THESE_HEADERS))
                .map(Claim::subject)
                .collect(Collectors.toSet());

        assertThat(errors).allSatisfy((claim, error) -> {
            if (!(claim.mayGrow() && newer.contains(claim.subject()))) {
                assertThat(error).as(claim.expression()).matches(NOT_IN_THESE_HEADERS);
            }
        });
        assertThat(claims.stream().filter(claim -> !errors.containsKey(claim)).map(Claim::expression))
                .hasSizeGreaterThan(claims.size() * 9 / 10)
                .contains(
                        "sizeof(struct ibv_send_wr) == 128",
                        "offsetof(struct ibv_wc, status) == 8",
                        "IBV_WR_SEND == 2");
    }

    @Test
    void aFalseClaimIsNoticed() throws Exception {
        claims.add(new Claim("ibv_sge", "sizeof(struct ibv_sge) == 16", false));
        claims.add(new Claim("ibv_sge", "sizeof(struct ibv_sge) == 12", false));

        assertThat(compile()).containsOnlyKeys(claims.getLast());
    }

    private void claimPackage(String name) throws IOException, ReflectiveOperationException {
        try (Stream<Path> files = Files.list(ROOT.resolve("bindings/src/main/java/rdmabench/bindings/" + name))) {
            for (Path file : files.sorted().toList()) {
                String type = file.getFileName().toString().replace(".java", "");
                Class<?> generated = Class.forName("rdmabench.bindings." + name + "." + type);
                if (type.equals(name + "_h")) {
                    claimConstants(generated);
                } else if (type.matches("(ibv_|rdma_|verbs_|sockaddr|pollfd|rlimit).*")) {
                    claimStruct(
                            type, (GroupLayout) generated.getMethod("layout").invoke(null));
                }
            }
        }
    }

    private void claimConstants(Class<?> header) throws ReflectiveOperationException {
        for (Method method : header.getMethods()) {
            if (method.getName().matches("[A-Z_][A-Z\\d_]+") && method.getReturnType() == int.class) {
                claims.add(new Claim(method.getName(), method.getName() + " == " + method.invoke(null), false));
            }
        }
    }

    private void claimStruct(String name, GroupLayout layout) {
        String type = (layout instanceof UnionLayout ? "union " : "struct ") + name;
        claims.add(new Claim(type, "sizeof(" + type + ") <= " + layout.byteSize(), false));
        claims.add(new Claim(type, "sizeof(" + type + ") == " + layout.byteSize(), true));
        // verbs_context grows at its front, so its fields keep their distance from its end.
        claimFields(type, "", layout, name.equals("verbs_context") ? -layout.byteSize() : 0);
    }

    private void claimFields(String type, String prefix, GroupLayout group, long start) {
        long offset = start;
        for (MemoryLayout member : group.memberLayouts()) {
            String path = prefix + member.name().orElse("");
            if (member instanceof GroupLayout inner) {
                claimFields(type, path.contains("$anon") ? prefix : path + ".", inner, offset);
            } else if (member.name().isPresent()) {
                String place = offset < 0 ? "sizeof(" + type + ") - " + -offset : Long.toString(offset);
                claims.add(new Claim(type, "offsetof(" + type + ", " + path + ") == " + place, false));
                claims.add(
                        new Claim(type, "sizeof(((" + type + " *) 0)->" + path + ") == " + member.byteSize(), false));
            }
            offset += group instanceof StructLayout ? member.byteSize() : 0;
        }
    }

    /** Returns the first error of each claim that has one. */
    private Map<Claim, String> compile() throws IOException, InterruptedException {
        Files.write(
                folder.resolve("claims.c"),
                claims.stream()
                        .map(claim -> "_Static_assert(" + claim.expression() + ", \"\");")
                        .toList());
        ProcessBuilder compiler = new ProcessBuilder(
                        "cc",
                        "-fsyntax-only",
                        "-I" + ROOT.resolve("native-headers"),
                        "-include",
                        "libc.h",
                        "-include",
                        "rdma.h",
                        "-include",
                        "stddef.h",
                        "claims.c")
                .directory(folder.toFile())
                .redirectErrorStream(true);
        compiler.environment().put("LC_ALL", "C");
        Process process = compiler.start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        Map<Claim, String> errors = new LinkedHashMap<>();
        ERROR.matcher(output)
                .results()
                .forEach(error -> errors.putIfAbsent(claims.get(Integer.parseInt(error.group(1)) - 1), error.group(2)));
        assertThat(process.waitFor() == 0).as(output).isEqualTo(errors.isEmpty());
        return errors;
    }
}
