package dev.lockstep.system.sinks;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.AccessTarget.CodeUnitAccessTarget;
import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.lang.reflect.Executable;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.junit.jupiter.api.Test;

/**
 * An application's dependency management can put an older kafka-clients under our Kafka modules than they were compiled with.
 * So every class, method and field of Kafka's that they name must be in the oldest one that we support, which the pom copies.
 */
class OldestKafkaClientTest {
    private static final Path JAR = Path.of("target/oldest-kafka/kafka-clients.jar");

    @Test
    void theKafkaModulesLinkAgainstIt() throws IOException {
        JavaClasses modules = new ClassFileImporter()
                .withImportOption(location -> !location.contains("/test-classes/"))
                .importPackages("dev.lockstep.kafka");

        assertThat(modules.stream().map(JavaClass::getSimpleName)).contains("KafkaSink", "KafkaViews", "KafkaSource");
        assertThat(missingFor(modules)).isEmpty();
    }

    static final class TooNew {
        void use(Consumer<String, String> consumer) {
            consumer.poll(Duration.ZERO).nextOffsets().clear();
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    @Test
    void whatALaterClientHasAddedIsFound() throws IOException {
        assertThat(missingFor(new ClassFileImporter().importClasses(TooNew.class)))
                .contains(
                        "org.apache.kafka.clients.consumer.Consumer.close(org.apache.kafka.clients.consumer.CloseOptions)",
                        "org.apache.kafka.clients.consumer.ConsumerRecords.nextOffsets()")
                .noneMatch(name -> name.contains("poll"));
    }

    private static Set<String> missingFor(JavaClasses users) throws IOException {
        assertThat(JAR).isRegularFile();
        Set<String> missing = new TreeSet<>();
        try (URLClassLoader oldest = new OldestClient()) {
            for (JavaClass user : users) {
                user.getDirectDependenciesFromSelf().stream()
                        .map(Dependency::getTargetClass)
                        .map(JavaClass::getBaseComponentType)
                        .filter(type -> isKafkas(type.getName())
                                && lineage(type, oldest).findAny().isEmpty())
                        .forEach(type -> missing.add(type.getName()));
                user.getCodeUnitAccessesFromSelf().stream()
                        .map(access -> (CodeUnitAccessTarget) access.getTarget())
                        .filter(target -> isKafkas(target.getOwner().getName()) && !has(target, oldest))
                        .forEach(target -> missing.add(target.getFullName()));
                user.getFieldAccessesFromSelf().stream()
                        .map(access -> access.getTarget())
                        .filter(field -> isKafkas(field.getOwner().getName())
                                && lineage(field.getOwner(), oldest)
                                        .flatMap(type -> Stream.of(type.getDeclaredFields()))
                                        .noneMatch(found -> found.getName().equals(field.getName())))
                        .forEach(field -> missing.add(field.getFullName()));
            }
        }
        return missing;
    }

    /** The JVM links a call by its return type too, so one that only compiles against both clients is not enough. */
    private static boolean has(CodeUnitAccessTarget target, ClassLoader client) {
        List<String> parameters =
                target.getRawParameterTypes().stream().map(JavaClass::getName).toList();
        Stream<? extends Executable> candidates = target.getName().equals("<init>")
                ? lineage(target.getOwner(), client).limit(1).flatMap(type -> Stream.of(type.getDeclaredConstructors()))
                : lineage(target.getOwner(), client)
                        .flatMap(type -> Stream.of(type.getDeclaredMethods()))
                        .filter(method -> method.getName().equals(target.getName())
                                && method.getReturnType()
                                        .getName()
                                        .equals(target.getRawReturnType().getName()));
        return candidates.anyMatch(found -> Stream.of(found.getParameterTypes())
                .map(Class::getName)
                .toList()
                .equals(parameters));
    }

    /** A class as the client has it and then its supertypes, or nothing if the client lacks it. */
    private static Stream<Class<?>> lineage(JavaClass type, ClassLoader client) {
        try {
            return lineage(Class.forName(type.getName(), false, client));
        } catch (ClassNotFoundException e) {
            return Stream.empty();
        }
    }

    private static Stream<Class<?>> lineage(Class<?> type) {
        Stream<Class<?>> parents =
                Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()));
        return Stream.concat(Stream.of(type), parents.flatMap(OldestKafkaClientTest::lineage));
    }

    private static boolean isKafkas(String className) {
        return className.startsWith("org.apache.kafka.");
    }

    /** Takes Kafka's classes from the old jar alone, and the libraries that they use from the test's class path. */
    private static final class OldestClient extends URLClassLoader {
        OldestClient() throws IOException {
            super(new URL[] {JAR.toUri().toURL()}, OldestKafkaClientTest.class.getClassLoader());
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!isKafkas(name)) {
                return super.loadClass(name, resolve);
            }
            Class<?> loaded = findLoadedClass(name);
            return loaded == null ? findClass(name) : loaded;
        }
    }
}
