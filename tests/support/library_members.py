"""The library members whose owner pyjava's source does not show.

A key has one or more owners, and then releases, if the entry is not for all of them. `name(*` is a method that is
looked up by its name alone.
"""

from pyjava.vm.classfile.descriptors import PRIMITIVE_NAMES
from pyjava.vm.invoke.boxing import WRAPPERS

OBJECT, STRING, CLASS, THROWABLE = (f"Ljava/lang/{name};" for name in ("Object", "String", "Class", "Throwable"))
HANDLE, INVOKE, REFLECT = "Ljava/lang/invoke/MethodHandle;", "java/lang/invoke/", "jdk/internal/reflect/"
TYPES = "Boolean Byte Short Long Float Double"  # and int and char, which each family spells its own way


def each_of(template, words):
    return " ".join(map(template.format, words.split()))


NEEDED = {
    "com/sun/management/internal/Flag": f"<init>({STRING}{OBJECT}ZZLcom/sun/management/VMOption$Origin;)V",
    "com/sun/management/VMOption$Origin": "ATTACH_ON_DEMAND DEFAULT ERGONOMIC MANAGEMENT VM_CREATION",
    "java/io/File": "path toPath()Ljava/nio/file/Path;",
    "java/io/FileDescriptor": "fd append",
    "java/io/FileInputStream java/io/FileOutputStream java/io/RandomAccessFile": "fd",
    "java/io/InputStream java/io/Reader": "read([*II)I",
    "java/io/OutputStream java/io/Writer": "write([*II)V",
    "java/io/FileSystem": "SPACE_FREE SPACE_TOTAL SPACE_USABLE",
    **{
        name: f"""
            value valueOf({code})L{name}; {PRIMITIVE_NAMES[code]}Value(){code} compare({code * 2})I hashCode({code})I"""
        for code, name in WRAPPERS.items()
    },
    "java/lang/Class": f"""
        classData classLoader classRedefinedCount componentType module cast({OBJECT}){OBJECT}
        getSimpleName(){STRING}""",
    "java/lang/Class 25": "modifiers primitive protectionDomain",
    "java/lang/ClassFrameInfo 25": "classOrMemberName flags",
    "java/lang/ClassLoader": f"name nameAndId parallelLockMap parent unnamedModule loadClass({STRING}){CLASS}",
    "java/lang/Module": "descriptor layer loader name",
    "java/lang/ModuleLayer": "parents",
    "java/lang/Number": "byteValue()B shortValue()S intValue()I longValue()J floatValue()F doubleValue()D",
    "java/lang/Object": f"finalize()V toString(){STRING}",
    "java/lang/StackFrameInfo": "bci",
    "java/lang/StackFrameInfo 17 21": "memberName",
    "java/lang/StackTraceElement": """
        classLoaderName declaringClass declaringClassObject fileName lineNumber methodName moduleName moduleVersion""",
    "java/lang/String java/lang/StringBuilder": "coder value",
    "java/lang/StringBuilder": f"count append({STRING})Ljava/lang/StringBuilder;",
    "java/lang/Thread": f"""
        contextClassLoader eetop interrupted name parkBlocker tid <init>(Ljava/lang/ThreadGroup;{STRING})V
        dispatchUncaughtException({THROWABLE})V exit()V join()V run()V""",
    "java/lang/Thread 17": "daemon group priority stackSize threadStatus",
    "java/lang/Thread 17 21": "inheritedAccessControlContext",
    "java/lang/Thread 21 25": "holder",
    "java/lang/Thread$FieldHolder 21 25": "daemon group priority stackSize threadStatus",
    "java/lang/ThreadGroup": "groups name parent",
    "java/lang/ThreadGroup 17": "add(Ljava/lang/Thread;)V",
    "java/lang/Throwable": f"""
        backtrace cause depth detailMessage stackTrace suppressedExceptions <init>()V <init>({STRING})V
        getCause(){THROWABLE} getOurStackTrace()[Ljava/lang/StackTraceElement;
        getLocalizedMessage(){STRING} getStackTrace()[Ljava/lang/StackTraceElement; printStackTrace()V""",
    "java/lang/instrument/ClassDefinition": "mClass mClassFile",
    f"{INVOKE}CallSite": "target",
    f"{INVOKE}LambdaForm": "vmentry",
    f"{INVOKE}MemberName": "clazz flags name type",
    f"{INVOKE}MethodHandle": "form",
    f"{INVOKE}MethodHandleNatives": "linkCallSite(* linkDynamicConstant(*",
    f"{INVOKE}MethodType": "ptypes rtype",
    f"{INVOKE}VarHandle": "exact",
    each_of(INVOKE + "VarHandleByteArrayAs{}s$ArrayHandle", "Char Short Int Long"): "be",
    each_of(INVOKE + "VarHandle{}s$FieldInstanceReadOnly", f"{TYPES} Int Char Reference"): "fieldOffset receiverType",
    each_of(INVOKE + "VarHandle{}s$FieldStaticReadOnly", f"{TYPES} Int Char Reference"): "base fieldOffset",
    each_of(INVOKE + "VarHandleReferences$Field{}ReadOnly", "Instance Static"): "fieldType",
    f"{INVOKE}VarHandleReferences$Array": "componentType",
    "java/lang/management/MemoryUsage": "used",
    "java/lang/module/ModuleDescriptor": "provides",
    "java/lang/module/ModuleDescriptor$Provides": "providers service",
    "java/lang/ref/Reference": "discovered next referent",
    "java/lang/reflect/Constructor java/lang/reflect/Method": """
        annotations clazz exceptionTypes modifiers parameterAnnotations parameterTypes signature slot""",
    "java/lang/reflect/Field": "annotations clazz name signature slot type",
    "java/lang/reflect/Method": "annotationDefault name returnType",
    "java/lang/reflect/RecordComponent": "annotations signature",
    "java/math/BigDecimal": f"<init>({STRING})V",
    "java/math/BigInteger": f"mag signum <init>({STRING}I)V",
    "java/net/Inet6Address": "holder6",
    "java/net/Inet6Address$Inet6AddressHolder": "ipaddress scope_id scope_ifname",
    "java/net/InetAddress": "holder",
    "java/net/InetAddress$InetAddressHolder": "address family",
    "java/net/InterfaceAddress": "address",
    "java/net/NetworkInterface": "addrs childs index",
    "java/net/URL": "file protocol",
    "java/nio/Buffer": "address capacity",
    "java/nio/DirectByteBuffer": "att",
    "java/util/ArrayList java/util/LinkedHashSet": f"<init>()V add({OBJECT})Z",
    "java/util/ArrayDeque": "elements head tail",
    "java/util/ArrayList": "elementData size",
    "java/util/Arrays$ArrayList": "a",
    "java/util/HashMap": "size table",
    "java/util/HashMap$Node": "key next value",
    "java/util/HashSet": "map",
    "java/util/ImmutableCollections": "EMPTY",
    "java/util/ImmutableCollections$Map1": "k0 v0",
    "java/util/ImmutableCollections$MapN": "size table",
    "java/util/ImmutableCollections$List12 java/util/ImmutableCollections$Set12": "e0 e1",
    "java/util/ImmutableCollections$ListN java/util/ImmutableCollections$SetN": "elements",
    "java/util/LinkedHashMap": "head",
    "java/util/LinkedHashMap$Entry": "after key",
    "java/util/LinkedHashMap$LinkedHashIterator": "current next",
    "java/util/LinkedHashMap java/util/Properties": f"<init>()V put({OBJECT}{OBJECT}){OBJECT}",
    "java/util/LinkedList": "first size",
    "java/util/LinkedList$Node": "item next",
    "java/util/Locale": "baseLocale",
    "java/util/PriorityQueue": "queue size",
    "java/util/ServiceLoader": "layer loader service",
    "java/util/ServiceLoader$LazyClassPathLookupIterator": "configs nextError nextProvider pending this$0",
    "java/util/TreeMap": "root size",
    "java/util/TreeMap$Entry": "key left right value",
    "java/util/TreeSet": "m",
    "java/util/Vector": "elementCount elementData",
    "java/util/concurrent/ConcurrentHashMap": "baseCount counterCells nextTable table",
    "java/util/concurrent/ConcurrentHashMap$Node": "hash key next val",
    "java/util/concurrent/ConcurrentHashMap$TreeBin": "first",
    "java/util/concurrent/CopyOnWriteArrayList": "array",
    "java/util/concurrent/locks/AbstractOwnableSynchronizer": "exclusiveOwnerThread",
    "java/util/jar/Attributes": f"getValue({STRING}){STRING}",
    "java/util/jar/Manifest": "getMainAttributes()Ljava/util/jar/Attributes;",
    "jdk/internal/foreign/abi/UpcallLinker$CallRegs 21 25": "argRegs retRegs",
    "jdk/internal/loader/BuiltinClassLoader": "ucp",
    "jdk/internal/loader/ClassLoaders$AppClassLoader": f"appendToClassPathForInstrumentation({STRING})V",
    "jdk/internal/loader/NativeLibraries$NativeLibraryImpl": "handle jniVersion",
    "jdk/internal/loader/URLClassPath": "closed path",
    "jdk/internal/module/ServicesCatalog$ServiceProvider": "module providerName",
    f"{REFLECT}DirectConstructorHandleAccessor {REFLECT}DirectMethodHandleAccessor 21 25": "target",
    each_of(REFLECT + "MethodHandle{}FieldAccessorImpl", f"{TYPES} Integer Character Object") + " 21 25": f"""
        getter setter <init>(Ljava/lang/reflect/Field;{HANDLE}{HANDLE}ZZ)V""",
    "jdk/internal/vm/ThreadSnapshot$ThreadLock 25": "depth obj",
    "sun/instrument/InstrumentationImpl": f"""
        loadClassAndCallAgentmain({STRING}{STRING})V loadClassAndCallPremain({STRING}{STRING})V
        transform(Ljava/lang/Module;Ljava/lang/ClassLoader;{STRING}{CLASS}Ljava/security/ProtectionDomain;[BZ)[B""",
    "java/util/zip/Inflater": "inputConsumed outputConsumed",
    "sun/launcher/LauncherHelper 21": "mainType",
    "sun/launcher/LauncherHelper 25": "isStaticMain noArgMain",
    "sun/management/GarbageCollectorImpl com/sun/management/internal/GarbageCollectorExtImpl": f"<init>({STRING})V",
    "sun/management/MemoryPoolImpl": "isHeap usageThreshold collectionThreshold usageSensor gcSensor",
    "sun/management/Sensor": "on clear()V trigger(ILjava/lang/management/MemoryUsage;)V",
    "sun/security/provider/DigestBase": "bytesProcessed",
    "sun/management/VMManagementImpl": """
        currentThreadCpuTimeSupport objectMonitorUsageSupport otherThreadCpuTimeSupport synchronizerUsageSupport
        remoteDiagnosticCommandsSupport threadContentionMonitoringSupport""",
    "sun/nio/fs/UnixFileAttributes": """
        st_atime_nsec st_atime_sec st_birthtime_sec st_ctime_nsec st_ctime_sec st_dev st_gid st_ino st_mode
        st_mtime_nsec st_mtime_sec st_nlink st_rdev st_size st_uid""",
    "sun/nio/fs/UnixFileStoreAttributes": "f_bavail f_bfree f_blocks f_frsize",
    "sun/nio/fs/UnixMountEntry": "dir fstype name opts",
    "sun/util/locale/BaseLocale": "language",
    "sun/util/locale/provider/LocaleProviderAdapter": "adapterInstances",
}

# The source names these in every release, but asks whether they are there, or only recognises them. With no member,
# an entry is for the class itself.
OPTIONAL = {
    "java/lang/BaseVirtualThread java/lang/VirtualThread 21 25": "",
    "jdk/internal/loader/RawNativeLibraries 21 25": "",
    "jdk/internal/util/DecimalDigits 25": "",
    "jdk/internal/vm/StackChunk jdk/internal/vm/ThreadDumper 21 25": "",
    "jdk/internal/vm/ThreadDumper 21 25": f"dumpThreads({STRING}Z)[B dumpThreadsToJson({STRING}Z)[B",
    "jdk/internal/foreign/abi/VMStorage 21 25": "indexOrOffset",
    f"java/lang/ClassFrameInfo {INVOKE}LazyInitializingVarHandle 25": "",
    "java/lang/ScopedValue$Carrier java/lang/Thread 21 25": "runWith(*",
    "java/lang/ThreadGroup 21 25": "weaks",
    f"{INVOKE}LazyInitializingVarHandle 25": "refc target",
    f"{INVOKE}MethodHandleNatives$CallSiteContext 17": "",
    "java/nio/DirectByteBuffer 17": "<init>(JI)V",
    "java/nio/DirectByteBuffer 21 25": "<init>(JJ)V",
    "java/security/AccessController 17 21": "executePrivileged(*",
    f"java/lang/System$2 {REFLECT}DelegatingClassLoader {REFLECT}MagicAccessorImpl 17 21": "",
    "sun/nio/fs/UnixFileAttributes 21 25": "st_birthtime_nsec",
    "sun/nio/fs/UnixFileAttributes 25": "birthtime_available",
}

LOOKALIKES = {
    "<clinit>()V", "main()V", f"main([{STRING})V", "typeSwitch*",  # of the program's classes, or of generated ones
    "java/lang/InvalidClassException",  # the text of a message
    "java/lang/TypeNotPresentException",  # only recognised, and never made with a message
    "voidValue()*",  # from a table of all the primitive types, of which void is never unboxed
}  # fmt: skip
