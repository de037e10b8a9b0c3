"""mpxj makes a schedule, writes it in two formats, and reads each back."""

import hashlib
from pathlib import Path

import jpype
import mpxj  # noqa: F401  # it adds its jars to the class path

jpype.startJVM()

from java.time import LocalDateTime  # noqa: E402
from org.mpxj import Duration, ProjectFile, Relation, TimeUnit  # noqa: E402
from org.mpxj.cpm import MicrosoftScheduler  # noqa: E402
from org.mpxj.reader import UniversalProjectReader  # noqa: E402
from org.mpxj.writer import FileFormat, UniversalProjectWriter  # noqa: E402

start = LocalDateTime.of(2024, 2, 26, 8, 0)
project = ProjectFile()
project.setDefaultCalendar(project.addDefaultBaseCalendar())
project.getProjectProperties().setCurrentDate(start)
previous = None
for name, days in (("Dig", 3), ("Pour the façade", 5), ("Paint", 1.5)):
    task = project.addTask()
    task.setName(name)
    task.setDuration(Duration.getInstance(days, TimeUnit.DAYS))
    task.setActualDuration(Duration.getInstance(0, TimeUnit.DAYS))
    task.setRemainingDuration(task.getDuration())
    if previous:
        task.addPredecessor(Relation.Builder().predecessorTask(previous))
    previous = task
project.addResource().setName("Zoë")
MicrosoftScheduler().schedule(project, start)

for form, name in ((FileFormat.MPX, "house.mpx"), (FileFormat.MSPDI, "house.xml")):
    UniversalProjectWriter(form).write(project, name)
    print(name, hashlib.sha256(Path(name).read_bytes()).hexdigest())
    read = UniversalProjectReader().read(name)
    print(read.getProjectProperties().getFileType(), [resource.getName() for resource in read.getResources()])
    for task in read.getTasks():
        before = [relation.getPredecessorTask().getID() for relation in task.getPredecessors()]
        print(task.getID().toString() + "\t" + task.getName(), task.getDuration(), task.getFinish(), before)

jpype.shutdownJVM()
