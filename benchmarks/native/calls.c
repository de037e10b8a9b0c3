/* The C half of Calls.java. */
#include <jni.h>

int increment(int number) { return number + 1; }

int apply_repeatedly(int (*function)(int), int times) {
    int number = 0;
    while (times-- > 0) number = function(number);
    return number;
}

JNIEXPORT jint JNICALL Java_Calls_incrementInC(JNIEnv *env, jclass class, jint number) { return number + 1; }

JNIEXPORT jint JNICALL Java_Calls_callBack(JNIEnv *env, jobject this, jint times) {
    jmethodID method = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, this), "increment", "(I)I");
    jint number = 0;
    while (times-- > 0) number = (*env)->CallIntMethod(env, this, method, number);
    return number;
}
