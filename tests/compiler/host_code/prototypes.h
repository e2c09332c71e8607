float inHeader(float x);
