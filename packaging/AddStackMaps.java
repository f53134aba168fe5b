import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassFileVersion;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeTransform;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * Rewrites a jar's classes in Java 8's format, with their code unchanged. picocli ships in Java 5's, which the JVM keeps
 * out of its start-up cache. The jar must be on the class path too.
 */
public final class AddStackMaps {
    private static final ClassFile WRITER = ClassFile.of(
            ClassFile.StackMapsOption.GENERATE_STACK_MAPS,
            ClassFile.ClassHierarchyResolverOption.of(
                    ClassHierarchyResolver.ofResourceParsing(ClassLoader.getSystemClassLoader())));
    private static final ClassTransform NEWER_VERSION = (builder, element) -> builder.with(
            element instanceof ClassFileVersion ? ClassFileVersion.of(ClassFile.JAVA_8_VERSION, 0) : element);

    private AddStackMaps() {}

    public static void main(String[] jars) throws IOException {
        ClassTransform transform =
                NEWER_VERSION.andThen(ClassTransform.transformingMethodBodies(CodeTransform.ACCEPT_ALL));
        try (FileSystem jar = FileSystems.newFileSystem(Path.of(jars[0]));
                Stream<Path> files = Files.walk(jar.getPath("/picocli"))) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".class")).toList()) {
                Files.write(file, WRITER.transformClass(WRITER.parse(file), transform));
            }
        }
    }
}
