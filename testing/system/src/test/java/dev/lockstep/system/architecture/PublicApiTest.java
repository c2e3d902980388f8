package dev.lockstep.system.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.model.AccessModifier;
import japicmp.model.JApiBehavior;
import japicmp.model.JApiChangeStatus;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import japicmp.model.JApiHasAccessModifier;
import japicmp.model.JApiParameter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compares the public packages with those of the last release, which {@code bin/record-api} has recorded. */
class PublicApiTest {
    private static final Path RELEASED = Path.of("src/test/resources/api/released.jar");
    private static final Path LISTED_BREAKS = Path.of("src/test/resources/api/breaks.txt");
    private static final Path CHANGELOG = Path.of("../../CHANGELOG.md");
    private static final Set<AccessModifier> HIDDEN = Set.of(AccessModifier.PRIVATE, AccessModifier.PACKAGE_PROTECTED);

    @TempDir
    Path folder;

    @Test
    void everyBreakIsListed() throws IOException {
        assertThat(breaksOf(type -> true))
                .as("undo each break, or add its line to %s and its upgrade step to the changelog", LISTED_BREAKS)
                .containsExactlyInAnyOrderElementsOf(listedBreaks());
    }

    @Test
    void theChangelogNamesEachClassThatBreaks() throws IOException {
        String changelog = Files.readString(CHANGELOG);

        assertThat(listedBreaks())
                .allSatisfy(line ->
                        assertThat(changelog).containsPattern("[`.]" + line.replaceAll("^[a-z.]+|\\W.*", "") + "\\b"));
    }

    @Test
    void aRemovedClassIsFound() throws IOException {
        assertThat(breaksOf(type -> !type.getSimpleName().equals("StoreReader")))
                .contains("dev.lockstep.revisions.StoreReader CLASS_REMOVED");
    }

    private static List<String> listedBreaks() throws IOException {
        return Files.readAllLines(LISTED_BREAKS).stream()
                .filter(line -> !line.startsWith("#"))
                .toList();
    }

    private Set<String> breaksOf(Predicate<JavaClass> kept) throws IOException {
        JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
        options.setAccessModifier(AccessModifier.PROTECTED);
        options.getIgnoreMissingClasses().setIgnoreAllMissingClasses(true);
        List<JApiClass> compared = new JarArchiveComparator(options)
                .compare(
                        new JApiCmpArchive(RELEASED.toFile(), "1"),
                        new JApiCmpArchive(jarOf(kept).toFile(), "2"));
        Set<String> breaks = new TreeSet<>();
        for (JApiClass type : compared) {
            if (!type.getAccessModifier().getOldModifier().equals(Optional.of(AccessModifier.PUBLIC))) {
                continue;
            }
            String name = type.getFullyQualifiedName();
            addBreaks(name, type, breaks);
            if (type.getChangeStatus() != JApiChangeStatus.REMOVED) {
                addBreaks(name, type.getSuperclass(), breaks);
                type.getInterfaces().forEach(parent -> addBreaks(name, parent, breaks));
                type.getFields().forEach(field -> addBreaks(name + "#" + field.getName(), field, breaks));
                type.getConstructors().forEach(member -> addBreaks(name + signature(member), member, breaks));
                type.getMethods().forEach(member -> addBreaks(name + signature(member), member, breaks));
            }
        }
        return breaks;
    }

    private static String signature(JApiBehavior member) {
        return member.getParameters().stream()
                .map(JApiParameter::getType)
                .collect(Collectors.joining(",", "#" + member.getName() + "(", ")"));
    }

    private static void addBreaks(String element, JApiCompatibility compared, Set<String> breaks) {
        if (compared instanceof JApiHasAccessModifier member
                && member.getAccessModifier()
                        .getOldModifier()
                        .filter(HIDDEN::contains)
                        .isPresent()) {
            return;
        }
        compared.getCompatibilityChanges().stream()
                .filter(change -> !change.isBinaryCompatible() || !change.isSourceCompatible())
                .forEach(change -> breaks.add(element + " " + change.getType()));
    }

    /** japicmp reads only jars, and a module's classes may still be in a folder. */
    private Path jarOf(Predicate<JavaClass> kept) throws IOException {
        Path jar = folder.resolve("current.jar");
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(jar))) {
            for (JavaClass type : Product.CLASSES) {
                if (Product.isInPublicPackage(type) && kept.test(type)) {
                    String file = type.getName().replace('.', '/') + ".class";
                    out.putNextEntry(new ZipEntry(file));
                    try (InputStream bytes = ClassLoader.getSystemResourceAsStream(file)) {
                        bytes.transferTo(out);
                    }
                }
            }
        }
        return jar;
    }
}
